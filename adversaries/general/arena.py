"""What a theorem leaves to the opponent: which inputs are parameters, planted tables, moves and comparators."""

from __future__ import annotations

from regretproof.adversaries.general.demands import Demand, demands_of
from regretproof.adversaries.general.domains import Form
from regretproof.adversaries.general.laws import implied_by_laws, names_in_laws
from regretproof.adversaries.general.parameters import Parameter
from regretproof.games.guarantee import Guarantee
from regretproof.games.rules import Input, Rules
from regretproof.logic.terms import ONE, TRUE, quantified, subterms


class Arena:
    """The inputs in the order in which they are chosen: numbers, tables that last the whole game, then rounds."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.guarantee, inputs = rules, Guarantee(rules), rules.inputs
        self.demands = [demand for hypothesis in rules.hypotheses for demand in demands_of(rules, hypothesis)]
        self.demands += implied_by_laws(rules)
        self.hidden = {name for name, each in inputs.items() if each.role == "hindsight"} - names_in_laws(rules)
        self.size = rules.sizes[0] if rules.sizes else ""
        self.indices = self._indices()

        numbers = sorted((name for name, each in inputs.items() if not each.ranges), key=self._rank)
        self.parameters = {name: Parameter(rules, name, self.demands) for name in numbers}
        arrays = [each for each in inputs.values() if each.ranges]
        per_round = sorted((each for each in arrays if rules.horizon in each.ranges[0][1].free), key=self._prominence)
        self.tables = sorted((each.name for each in arrays if each not in per_round), key=self._rank)
        self.moves = [each.name for each in per_round if each.name not in self.hidden]  # the first follows the pattern
        self.paths = [each.name for each in per_round if each.name in self.hidden]  # comparators that change

        self.forms: dict[str, Form] = {}
        for name in (*self.tables, *self.moves, *self.paths):
            each, earlier = inputs[name], {*numbers, *(other for other in self.tables if other in self.forms)}
            form = Form(name, each.ranges, each.integer or each.kind == "set", each.kind == "set")
            self.forms[name] = form.take(self.demands, earlier, each in per_round)
        self.predictions = self._legal_form({*numbers, *self.tables})
        met = [demand for form in self.forms.values() for demand in form.met]
        self.couplings = [each for each in self.demands if each not in met and not each.names <= self.parameters.keys()]

        # A number that limits the game as a whole, such as a total loss, can be set once the moves are planned.
        whole_game = [
            each for each in self.couplings if self.concerns_rounds(each) and not self.is_for_each_round(each)
        ]
        self.budgets = [
            name for name in numbers if self._is_plain(name) and any(name in each.names for each in whole_game)
        ]
        # Of the inputs that no call sees, some only measure the game, as a bound on the gradients does. Others are free
        # comparators. The rest are planted: the moves were made to fit them, as labels fit a concept.
        unseen = [name for name in (*self.tables, *self.paths, *numbers) if name in self.hidden]
        played = (*self.moves, rules.prediction, *rules.draws)
        self.measures = [
            name
            for name in unseen
            if name in numbers and self._is_plain(name) and self.are_coupled(name, *self.forms, *played)
        ]
        claimed = rules.depends(rules.claim)
        self.comparators = [
            name
            for name in unseen
            if name in claimed and name not in self.measures and not self.are_coupled(name, *played)
        ]
        self.can_react = (
            not rules.in_expectation
            and not rules.draws
            and any(inputs[name].role == "answer" for name in self.moves)
            and all(
                each.names.isdisjoint(self.moves) or each.names & self.hidden & {*self.budgets} for each in whole_game
            )
        )

    def _legal_form(self, constants: set[str]) -> Form:
        line = self.rules.line
        rounds = line.round, ONE, line.horizon
        axes = tuple(bounds[1:] for bounds in (rounds, *self.rules.predicted.ranges))
        form = Form(self.rules.prediction, axes, self.rules.predicted.integer)
        return form.take(demands_of(self.rules, quantified([rounds], line.legal)), constants, per_round=True)

    def _indices(self) -> set[str]:
        """The integer inputs that pick an entry of a table, as a rival expert does."""
        rules = self.rules
        written = subterms(rules.claim, *rules.hypotheses, *rules.definitions)
        used = {index.name for part in written if part.name for index in part.indices}
        return {name for name in used.difference(rules.sizes, [rules.horizon]) if name in self.hidden}

    def _is_plain(self, name: str) -> bool:
        return name not in (*self.rules.sizes, self.rules.horizon, *self.indices)

    def is_solved(self, name: str) -> bool:
        """Whether an equation gives all its entries."""
        axes = len(self.rules.inputs[name].ranges)
        return any(
            demand.guard is TRUE and len(demand.ranges) == axes
            for demand in self.demands
            if (limit := demand.limit_on(name))
            and limit.op == "="
            and all(index.op == "var" for index in limit.entry.args)
            if {index.name for index in limit.entry.args} == {bounds[0].name for bounds in demand.ranges}
        )

    def _rank(self, name: str) -> tuple[bool, ...]:
        rules = self.rules
        return (
            self.is_solved(name),
            name != self.size,
            name not in rules.sizes,
            name != rules.horizon,
            name in self.hidden,
        )

    def _prominence(self, each: Input) -> tuple[bool, int, bool]:
        return self.is_solved(each.name), -len(each.ranges), each.role != "answer"

    def concerns_rounds(self, demand: Demand) -> bool:
        return not demand.names <= {*self.parameters, *self.tables}

    def is_for_each_round(self, demand: Demand) -> bool:
        if not demand.ranges:
            return False
        variable, _, last = demand.ranges[0]
        return self.rules.horizon in last.free and any(
            part.name and part.indices and variable.name in part.indices[0].free for part in subterms(demand.relation)
        )

    def are_coupled(self, name: str, *others: str) -> bool:
        return any(name in each.names and not each.names.isdisjoint(others) for each in self.demands)
