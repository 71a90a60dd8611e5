"""The English words that the reader knows. A sentence with any other is not surely a plain assertion.

A word belongs here if it cannot make a formula conditional, or if a row of `phrases.DOUBTS` catches it where it can.
"""

from __future__ import annotations

_GRAMMAR = """
a about above according across actually additionally after afterwards again against ago all almost along already also
although altogether always am among an and another any anything anyway are around as at away back be because been before
behind being below besides between beyond both but by can cf consequently could did do does done down due during each
earlier easily eg eight either else enough equivalently especially etc even ever every everything everywhere far finally
first five for former four fourth from further furthermore had half has have having hence her here him his how however i
ie if iff in indeed inside instead into is it its itself just last later latter less let like likewise ll many may me
meanwhile merely minus more moreover most much must my namely never nevertheless next nine no nonetheless nor not
nothing now of off often on once one only onto or other otherwise our ours out outside over overall own per plus pretty
qed quite rather re really s same second seven shall similarly since six so some something still such ten than thanks
that the their them themselves then thence there thereby therefore these they third this those though three through
throughout thus to together too toward towards twice two under up upon us ve versus very via vs was way we well were
what whatever when whence whenever where whereas which whichever while who whoever whose why will with within without
wrt yet you your zero
"""
_VERBS = """
abbreviate absorb accumulate achieve add agree allow analyse analyze answer appeal appear apply argue arrange arrive ask
assert attain average balance become begin bound break bring build calculate call cancel carry chain change check choose
chose chosen claim clean clear collapse collect combine come compare complete compute conclude confirm consider contain
continue contribute control convert count cover cross cut deal decay decompose decrease deduce define denote depend
derive describe determine develop differ disappear discard distribute divide dominate double drop eliminate employ end
enlarge ensure equal establish estimate evaluate exceed exchange expand expect explain exploit exponentiate express
extend extract factor factorise factorize fall find finish fix flip follow found gain gather get give given go goes gone
got group grow guarantee halve handle held help hold identify ignore imply improve include increase incur induct insert
integrate interchange introduce invert invoke involve isolate iterate join justify keep kept kill knew know known lead
learn leave led lie link list look lose lost lower made make match mean meet mention merge move multiply negate note
notice obey observe obtain open optimise optimize paid pair pass pay peel perform pick place play plug predict present
preserve proceed produce prove proven provide pull push put raise reach read rearrange recall receive recognise
recognize recover reduce regroup relate relax rely remain remember remind remove repeat replace require resolve return
reuse reverse rewrite rewritten round run satisfy saw say see seen select separate set shift show shown shrink simplify
solve split square start state stay substitute subtract suffer suffice sum summarise summarize survive swap switch take
taken telescope tell throw tidy took track transform translate treat tune turn undo unfold unroll unwind update use
verify weaken weigh work write written wrote yield
"""
_NOUNS = """
action adversary advice aid algebra algebraic algorithm amount analysis angle approach argument arithmetic arm
assignment assumption bandit base basis binomial bit book boost bracket budget calculation calculus chapter choice claim
class classifier coefficient combination comparator comparison component computation concavity conclusion condition
consequence constant constraint construction contribution convexity coordinate cor corollary cosh cost course data def
definition defn demotion denominator dependence derivation descent detail deviation diameter difference dimension
direction display distance distribution divergence division effect element entropy entry environment epoch eq eqn
equality equation error estimate exercise exp expansion expectation expert exponent exponential expression fact
factorial fashion feature forecaster form formula fraction function gain game gap goal gradient growth hand hint
homework horizon hw hypotheses hypothesis idea identity increment index indicator indices induction ineq inequality
influence integer integral item iteration label leader learner lecture left lemma length level lhs light likelihood
limit line linearity link ln log logarithm loss majority manipulation manner margin mass max maximum member method
midpoint min mind minimum mistake mixture model moment monotonicity multiplication name nature negativity norm
normalisation normaliser normalization normalizer notation number numerator object observation opponent order outcome
page parameter parentheses parenthesis part payoff period pf phase piece player point polynomial pool portion positivity
posterior potential power prediction presence prior probability problem product progress projection promotion proof prop
property proportion proposition purpose quantity question quotient radius range rate ratio reason reciprocal recurrence
recursion regret relation relationship remainder remark rest result reward rhs right root rule sample section sense
sequence series share side sides sign simplex simplification sinh size slide solution space sqrt statement step strategy
substitution summand summary summation survivor symbol tail tangent target technique term textbook theorem thing thm
time tool total triangle trick union upshot value variable variance vector version view vote weight whole word
"""
_QUALITIES = """
able absolute additive aforementioned alive analogous appropriate arbitrary auxiliary basic best better big bigger
biggest brief careful central cheap classic classical clever close common concave consecutive consistent convenient
convex correct corresponding crucial crude cumulative current desired different direct easier easy elementary entire
equivalent essential exact explicit extra familiar famous few final fine finite following formal free full fundamental
general geometric given good great greater handy harmonic heavy high identical immediate important independent
individual inductive initial inner instantaneous intermediate key large larger largest least lengthy linear little
logarithmic long loose low main mechanical middle monotone monotonic multiplicative natural neat necessary negative new
nice non nonempty nonnegative nonpositive nonzero numerical obvious old online opposite optimal original outer overall
particular perfect plain positive possible preceding precise previous pure quadratic quick random randomised randomized
ready real recursive relevant respective resulting rigorous routine separate short similar simple simpler single slight
small smaller smallest smooth squared standard straight straightforward strict strong subsequent successive suitable
sure symbolic tedious telescopic termwise tight trivial true uniform unit upper useful usual valid weak
"""
_PEOPLE = """
abel am azuma bennett bernoulli bernstein bregman cauchy chebyshev chernoff cs euclidean euler fenchel freedman gauss
gibbs gm hedge hoeffding holder hölder ih jacobi jensen kl kullback leibler lipschitz markov massart minkowski ogd
perceptron pinsker pythagoras rademacher riemann schwartz schwarz stirling taylor winnow young
"""
_KNOWN = frozenset(f"{_GRAMMAR} {_VERBS} {_NOUNS} {_QUALITIES} {_PEOPLE}".split())
# Each ending, with what it may have replaced.
_ENDINGS = {"s": [""], "es": [""], "ies": ["y"], "ed": ["", "e"], "ied": ["y"], "ing": ["", "e"], "ly": ["", "le"]}
_ENDINGS |= {"er": ["", "e"], "est": ["", "e"], "ier": ["y"], "iest": ["y"], "ally": [""]}
_ENDINGS |= {"ment": [""], "ion": ["", "e"], "ation": ["", "e"], "ication": ["y"]}
_SHORTEST_STEM = 3


def is_known(word: str) -> bool:
    """Whether a word in small letters is known, perhaps with a regular ending."""
    stems = [word]
    for ending, replaced in _ENDINGS.items():
        if word.endswith(ending):
            stem = word.removesuffix(ending)
            stems += [stem + old for old in replaced if len(stem + old) >= _SHORTEST_STEM]
            if len(stem) > _SHORTEST_STEM and stem[-1] == stem[-2]:  # summing
                stems.append(stem[:-1])
    return not _KNOWN.isdisjoint(stems)
