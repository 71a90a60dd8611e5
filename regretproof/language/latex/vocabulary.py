"""The English words that the reader knows, by the part that each may play in a plain sentence."""

from __future__ import annotations

from functools import lru_cache

_CLASSES = {
    # Words that join statements, or say how one follows.
    "link": """
        accordingly across actually additionally afterwards again already also altogether always analogously and apart
        back because but carefully clearly consequently directly down easily equivalently evidently exactly explicitly
        finally further furthermore hence here however i ie immediately indeed inductively it itself just lastly
        likewise ll moreover namely next nicely now obviously out overall plainly pointwise precisely qed quickly
        readily recursively repeatedly s shall similarly simply since so still successively termwise them then thence
        thereby therefore they through thus together too trivially twice up us ve we well whence will yet
    """,
    "determiner": "a all an another any both each every its my our the their these this",
    # Adjectives that pick out a part of the proof, and no value.
    "adjective": """
        absolute additive algebraic analogous average basic binomial claimed classic classical clear common complete
        consecutive constant convenient corresponding cross crucial cumulative desired direct done earlier easy
        elementary entire equivalent expected exponential extra familiar famous few final finite first following former
        four general geometric handy harmonic immediate important individual inductive inner instantaneous integral key
        known last latter left like linear little logarithmic lower main middle multiplicative natural next numerical
        obvious online original other outer partial preceding previous quadratic quick resulting reverse right routine
        same second several short similar simple single standard stated straightforward successive tangent third three
        total trivial true two upper useful usual valid weighted whole
    """,
    # Nouns for the parts of a proof and its tools. A phrase such as "in the sum" says where to look, and not when.
    "part": """
        addition additivity alg algebra analysis answer argument arithmetic book bound bracket calculation calculus
        cancellation chain chord claim class coefficient combination comparison completion computation concavity
        conclusion consequence construction convexity corollary cosh course decomposition def definition defn
        denominator derivation display division eq eqn estimate everything exp expansion exponent exponential expression
        fact factor factorial factorisation factorization formula fraction hand hint idea identity induction ineq
        inequality integral law lecture lemma lhs line linearity ln log logarithm manipulation method monotonicity
        multiplication nonnegativity note numerator observation page parentheses parenthesis part piece positivity
        potential product proof property proposition ratio rearrangement reasoning reciprocal recurrence recursion
        remark rest result rhs rule series side simplification sinh slide sqrt square statement step strategy
        subadditivity substitution sum summand summands summation technique term test textbook theorem thm tool triangle
        trick union update way
    """,
    # Nouns for what the problem is about. They name things, and may not follow a word such as "in" or "for".
    "noun": """
        action algorithm amount comparator coordinate cost descent diameter difference direction distance distribution
        divergence entropy entry expectation expert forecaster form function gain gap gradient growth horizon increment
        index indicator indices iterate iteration learner learning length loss majority margin mean norm normaliser
        normalizer number player pool power prediction probability projection quantity radius regret reward round
        sequence size tangent time value variance vector vote weight
    """,
    # What a heading is made of.
    "document": """
        assignment autumn chapter date due exercise fall homework hw name pf points problem pts question section sheet
        solution spring student summer winter
    """,
    "numeral": "ii iii iv ix vi vii viii",
    "person": """
        abel am amgm azuma bennett bernoulli bernstein bregman cauchy chebyshev chernoff cs euclidean euler fenchel
        freedman gauss gibbs gm hedge hoeffding holder hölder ih jacobi jensen kl kullback leibler lipschitz markov
        massart minkowski ogd perceptron pinsker pythagoras rademacher riemann schwartz schwarz stirling taylor titu
        winnow young
    """,
    # Verbs that put a statement forward.
    "inference": """
        arrive become claim come conclude confirm deduce derive establish find follow found get give got had has have
        hold imply know lead leave mean note notice obey observe obtain produce prove proven reach read recall remember
        satisfy saw says see seen show shown tell verify yield
    """,
    # Verbs for what is done to a formula. None of them changes what a letter stands for.
    "operation": """
        add apply average begin bound calculate cancel chain clear collapse collect combine compare complete compute
        continue control distribute divide double drop end estimate evaluate expand exponentiate express factor
        factorise factorize finish gather induct insert integrate invert invoke isolate iterate multiply peel plug
        preserve proceed pull raise relate repeat rewrite rewritten simplify square start substitute subtract sum
        telescope unfold unroll unwind use write written
    """,
    # Verbs for what the quantities do.
    "behaviour": "contribute decrease dominate exceed grow increase predict shrink",
    # What may be said of a function.
    "shape": "concave continuous convex decreasing increasing monotone monotonic nondecreasing nonincreasing smooth",
    "sign": "negative nonnegative nonpositive nonzero positive",
    "extreme": "max maximum min minimum",
    # After one of these, a formula may be wished for, or be an equation to solve.
    "demand": """
        aim balance balanced critical derivative differentiate enough ensure equality equate equation goal maximise
        maximize minimise minimize must need optimal optimise optimize reduce require root slope solve suffice
        sufficient tight tune vanish want wish
    """,
    # After one of these, a formula may be about some rounds or experts only.
    "event": """
        alive consistent correct demotion eliminate err error half halve incur initial initially mistake perfect
        promotion remaining remove suffer survive surviving survivor
    """,
}
# These show a sentence to be English. In a plain one they may stand only where a phrase of the grammar names them.
_OTHER_WORDS = """
abbreviate able about above absorb absurd according accumulate achieve adversary advice aforementioned after against ago
agree aid allow almost along although among analyse analyze angle anything anyway appeal appear approach appropriate
approximate arbitrary are argue arm around arrange as ask assert assume assumption asymptotic at attain auxiliary away
bad bandit base basis be been before behind being below besides best better between beyond big bigger biggest bit boost
boundary break brief bring budget build by call can cannot careful carry case central certain cf change cheap check
choice choose chose chosen classifier clean clever close component condition conditional conjecture consider constraint
contain contradict contrary contribution convention conversely convert cor could count counterexample cover crude
current cut data deal decay decompose define demand denote depend dependence describe detail determine develop deviation
did differ different difficult dimension disappear discard disprove distinct do does during easier effect eg eight
either element else employ enlarge environment epoch equal especially essential etc even event ever everywhere exact
example except exchange exist expect explain explicit exploit extend extract fail false far fashion feature fine five
fix flip for formal fourth free from full fundamental game generality given go goes gone good great greater group
guarantee guess handle hard having heavy held help her high him his homogeneity homogeneous hope how huge hypotheses
hypothesis identical identify if iff ignore imagine impossible improve in include incorrect independent influence inside
instance instead integer interchange intermediate interval into introduce involve is item join justify keep kept kill
knew label large larger largest later leader learn least led lengthy less let level lie light likelihood limit link list
long look loose lose lost low made make manner many mass match matter may maybe me meanwhile mechanical meet member
mention merely merge midpoint might mind minus mixture model moment more most move much naive nature neat necessary
negate negativity neither never nevertheless new nice nine no non nonempty nonetheless nor normalisation normalise
normalization normalize not notation nothing object odd of off often old on once one only onto oops open opponent
opposite optimum or order otherwise ought ours outcome outside over own paid pair parameter particular pass pay payoff
per perform perhaps period phase pick place plain play plus point polynomial portion possible posterior precise presence
present pretend pretty prior probably progress prop proportion provide pure purpose push put quite quotient random
randomised randomized range rate rather re ready real really rearrange reason receive recognise recognize recover
recursive regardless regime region regroup reindex relabel relation relationship relax relevant rely remain remainder
remind rename renumber reorder replace rescale resolve respective restrict return reuse rigorous rough run sample say
scale select sense separate set seven share shift should sides sign simpler simplex six slight small smaller smallest
some something sort space split squared state stationary stay straight strict strong subcase subsequent such suitable
summarise summarize summary suppose sure swap switch symbol symbolic symmetric symmetry tail take taken target tedious
telescopic tempt ten than thanks that themselves there thing those though throughout throw tidy tiny to took toward
towards track transform translate treat try turn under undo uniform unit unless until untrue upon upshot variable
version versus very via view violate vs was weak weaken weigh were what whatever when whenever where whereas whether
which whichever while who whoever whose why with within without wlog word work worst would wrong wrote wrt you your zero
"""
_WORDS = {name: frozenset(words.split()) for name, words in _CLASSES.items()}
_ENGLISH = frozenset(_OTHER_WORDS.split()).union(*_WORDS.values())
_VERBS = ("inference", "operation", "behaviour", "demand", "event")
_NOUNS = ("part", "noun", "document")

# Each ending, with what it may have replaced.
_PLURALS = {"s": [""], "es": [""], "ies": ["y"]}
_INFLECTIONS = _PLURALS | {"ed": ["", "e"], "ied": ["y"], "ing": ["", "e"]}
# These make a new word, which need not be as harmless as its stem: "larger", "typically", "negation".
_DERIVATIONS = {"ly": ["", "le"], "ally": [""], "er": ["", "e"], "est": ["", "e"], "ier": ["y"], "iest": ["y"]}
_DERIVATIONS |= {"ment": [""], "ion": ["", "e"], "ation": ["", "e"], "ication": ["y"], "ity": ["", "e"], "ness": [""]}
_SHORTEST_STEM = 3


def _stems(word: str, endings: dict[str, list[str]]) -> set[str]:
    stems = {word}
    for ending, replaced in endings.items():
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            stems |= {stem + old for old in replaced if len(stem + old) >= _SHORTEST_STEM}
            if len(stem) > _SHORTEST_STEM and stem[-1] == stem[-2]:  # summing
                stems.add(stem[:-1])
    return stems


@lru_cache(maxsize=4096)
def is_english(word: str) -> bool:
    """Whether a word in small letters is known, perhaps with a regular ending."""
    return not _ENGLISH.isdisjoint(_stems(word, _INFLECTIONS | _DERIVATIONS))


@lru_cache(maxsize=4096)
def features(word: str) -> tuple[str, ...]:
    """All that the grammar may call a word: itself, the word that it is a form of, and its classes as `<class>`."""
    inflected = _stems(word, _INFLECTIONS)
    forms = dict.fromkeys(_NOUNS, _stems(word, _PLURALS)) | dict.fromkeys(_VERBS, inflected)
    classes = [f"<{name}>" for name, words in _WORDS.items() if not words.isdisjoint(forms.get(name, [word]))]
    return (word, *sorted(inflected & _ENGLISH - {word}), *classes)
