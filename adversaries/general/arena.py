"""What a theorem leaves to the opponent: which inputs are parameters, planted tables, moves and comparators."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from regretproof.adversaries.general.demands import Demand, demands_of
from regretproof.adversaries.general.domains import Form
from regretproof.adversaries.general.laws import implied_by_laws, names_in_laws
from regretproof.adversaries.general.parameters import Parameter
from regretproof.games.guarantee import Guarantee
from regretproof.games.reading import read_by
from regretproof.games.rules import Input, Rules
from regretproof.logic.terms import ONE, TRUE, app, quantified, subterms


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
        arrays = [each for each in inputs.values() if each.ranges]
        per_round = sorted((each for each in arrays if rules.horizon in each.ranges[0][1].free), key=self._prominence)
        self.tables = sorted((each.name for each in arrays if each not in per_round), key=self._rank)
        self.moves = [each.name for each in per_round if each.name not in self.hidden]  # the first follows the pattern
        self.paths = [each.name for each in per_round if each.name in self.hidden]  # comparators that change

        self.forms = self._forms(numbers)
        self.predictions = self._legal_form({*numbers, *self.tables})
        self.demands += [each for form in self.forms.values() for each in self._room_for(form, set(numbers))]
        self.parameters = {name: Parameter(rules, name, self.demands) for name in numbers}
        met = [demand for form in self.forms.values() for demand in form.met]
        self.couplings = [each for each in self.demands if each not in met and not each.names <= self.parameters.keys()]

    def _forms(self, numbers: list[str]) -> dict[str, Form]:
        forms: dict[str, Form] = {}
        for name in (*self.tables, *self.moves, *self.paths):
            each, earlier = self.rules.inputs[name], {*numbers, *(other for other in self.tables if other in forms)}
            form = Form(name, each.ranges, each.integer or each.kind == "set", each.kind == "set")
            forms[name] = form.take(self.demands, earlier, per_round=name not in self.tables)
        return forms

    def _room_for(self, form: Form, numbers: set[str]) -> list[Demand]:
        """What the parameters must meet for the table's domain not to be empty: `abs(z[t]) <= G` needs `G >= 0`."""
        lows, highs = ([(each, limit.term) for each, limit in form.limits if limit.op[0] == side] for side in "><")
        needs = [(demand, app("<=", low, high)) for demand, low in lows for _, high in highs]
        needs += [(demand, app(">", scaling.most, 0)) for demand in form.met if (scaling := form.scaled_by(demand))]
        return [
            replace(each, hypothesis=demand.hypothesis)
            for demand, need in needs
            if need.free and need.free <= numbers
            for each in demands_of(self.rules, need)
        ]

    @cached_property
    def _on_the_whole_game(self) -> list[Demand]:
        return [each for each in self.couplings if self.concerns_rounds(each) and not self.is_for_each_round(each)]

    @cached_property
    def budgets(self) -> list[str]:
        """Numbers that limit the game as a whole, such as a total loss. They can be set once the moves are planned."""
        limited = frozenset().union(*[each.names for each in self._on_the_whole_game])
        return [name for name in self.parameters if name in limited and self._is_plain(name)]

    @cached_property
    def measures(self) -> list[str]:
        """Numbers that no call sees and that only describe the game, as a bound on the gradients does."""
        described = (*self.forms, self.rules.prediction, *self.rules.draws)
        unseen = [name for name in self.parameters if name in self.hidden and self._is_plain(name)]
        return [name for name in unseen if self.are_coupled(name, *described)]

    @cached_property
    def comparators(self) -> list[str]:
        """Inputs that can be chosen after the game. Other unseen ones are planted: the moves are made to fit them."""
        played = (*self.moves, self.rules.prediction, *self.rules.draws)
        free = self.hidden.intersection(self.rules.depends(self.rules.claim)).difference(self.measures)
        names = (*self.tables, *self.paths, *self.parameters)
        return [name for name in names if name in free and not self.are_coupled(name, *played)]

    @cached_property
    def can_react(self) -> bool:
        """Whether an answer may depend on the prediction. A budget that is fixed before the game could be overrun."""
        rules, refitted = self.rules, self.hidden.intersection(self.budgets)
        return (
            not (rules.in_expectation or rules.draws)
            and any(rules.inputs[name].role == "answer" for name in self.moves)
            and all(each.names.isdisjoint(self.moves) or each.names & refitted for each in self._on_the_whole_game)
        )

    @cached_property
    def adaptive_bounds(self) -> set[str]:
        """Names in the bound, and not in the learner's score, that rest on their own past and are slow to find."""
        rules, definitions = self.rules, self.rules.defined([self.rules.prediction])
        scored = read_by(self.guarantee.sides[:1], rules.definitions)
        tangled = {name for name in definitions.clauses if len(definitions.cycle(name)) > 1}
        return (tangled & rules.claim.free) - scored if rules.prediction in scored else set()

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
        """A program says the size and the horizon, so these come first."""
        is_size, is_horizon = name in self.rules.sizes, name == self.rules.horizon
        return name != self.size, not (is_size or is_horizon), self.is_solved(name), is_horizon, name in self.hidden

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
