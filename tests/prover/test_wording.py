"""A step is false only if it is surely asserted, and no relation is dropped. All texts are model-labelled."""

import json
import random

import pytest
from click.testing import CliRunner

from regretproof import check
from regretproof.cli import main

GOAL = "x^2 + 1 >= 2*x"
GIVEN = ["N >= 1", "n >= 1", "eta > 0", "W[t] >= 1 for t in 1..n+1", "W[t+1] <= W[t] for t in 1..n"]
GIVEN += ["A[j] >= 0 for j in 1..N", "d >= 1"]
SHORTHANDS = {"@F": r"x^2 \ge 2x", "@G": r"x^2 + 1 \ge 2x", "@T": r"(x-1)^2 \ge 0", "@A": "|x| = x"}
SHORTHANDS |= {"@W": r"W_{t+1} \le W_t/2", "¶": "\n"}
_QUICK = 8  # one text in so many runs in the quick suite


def spelled_out(text):
    for short, long in SHORTHANDS.items():
        text = text.replace(short, long)
    return text


def cases(lines):
    texts = [line for line in lines.splitlines() if line]
    return [pytest.param(text, marks=[pytest.mark.slow] if n % _QUICK else []) for n, text in enumerate(texts)]


def checked(text):
    return check(spelled_out(text), GOAL, GIVEN, "N n", lemmas=[])


NOT_ASSERTED = r"""
Restrict attention to the right half-line. There $@A$.
For $x$ in $[0, \infty)$ we have $@A$.
$@A$ whenever $x$ is nonnegative.
$@A$, provided the argument has no minus sign.
One might think that $@F$, but that is not so.
It is tempting to write $@F$. This fails.
We would like $@F$.
All terms have the same value, which leaves \[ @F \]
Is $@F$? Not always.
$@F$. That is false in general.
Flipping the sign of $x$ changes nothing, so we may as well keep $x$ to the right of the origin. Then $@A$.
Sea $x \ge 0$. Entonces $@A$.
Sia $x$ positivo. Allora $@A$.
若 $x \ge 0$，则 $@A$。
Als $x \ge 0$ dan $@A$.
Dla $x \ge 0$ mamy $@A$.
\[ @A \qquad (x \ge 0) \]
\[ @A, \quad x \ge 0 \]
\[ @A \quad \text{for positive } x \]
\[ @A \quad \text{when $x \ge 0$} \]
\[ @A \quad \text{(when $x \ge 0$)} \]
\[ x \ge 0 \implies @A \]
\[ x \ge 0 \iff @A \]
$x \ge 0$: $@A$.
Given $x \ge 0$, $@A$.
With $x \ge 0$ we get $@A$.
Where $x \ge 0$, $@A$.
In the region $x \ge 0$, $@A$.
The case $x \ge 0$ gives $@A$.
\paragraph{Positive values.} We have $@A$.
\subsection*{Case $x \ge 0$}¶¶We have $@A$.
**First, positive x.**¶¶$$@A$$
There is a $k$ with $A_k \ge A_j$ for all $j$.
One of the experts, call it $k$, has $A_k = \max_j A_j$.
The leader $k$ satisfies $A_k = \max_j A_j$.
Label the experts from best to worst. Then $\max_j A_j = A_1$.
Put the largest first. Then $\max_j A_j = A_1$.
On a mistake, $@W$.
After a wrong prediction half the pool is gone, so $@W$.
In a bad round we have $@W$.
$@W$ in those rounds.
$@W$ (mistake), $W_{t+1} \le W_t$ (no mistake).
The minimum is where $2x - 2 = 0$, that is $x = 1$.
Setting the gradient to zero, \[ 2x - 2 = 0 \]
The two sides meet when $x^2 + 1 = 2x$.
We look for $x$ with $x^2 = 2x$.
The roots of $x^2 - 2x = 0$ are easy to find.
The first-order condition reads \[ 2x - 2 = 0. \]
Equality means $x = 1$.
Equality forces $x = 1$.
It is enough that $@F$.
Our goal is $@F$.
Had we $@F$, we would be done.
Unless $x = 0$, $x^2 > 0$.
$x^2 > 0$ away from the origin.
$x^2 > 0$ except at the origin.
Eventually $n \ge 100$.
For large $n$, $n^2 \ge 100 n$.
$n^2 \ge 100n$ once $n$ is big enough.
Typically $\eta \le 1$.
In practice $\eta \le 1$.
Think of $\eta$ as small. Then $\eta^2 \le \eta$.
Since we only care about $x \ge 0$, $@A$.
Here $x$ is positive. So $@A$.
$x$ is positive in what follows. So $@A$.
Let $x$ be positive. Then $@A$.
We have $@A$. (Throughout, $x$ is assumed positive.)
$@A$\footnote{For nonnegative numbers.}
Either way $x \ge 0$ or $x \le 0$.
Plugging in $x = 1$ gives $x^2 + 1 = 2$.
At $x = 1$ both sides agree: $x^2 + 1 = 2x$.
Replace $x$ by $|x|$. Then $@A$.
A common mistake is to write $@F$.
The claim $@F$ is too strong.
The statement that $@F$ is a myth.
Let $\pi = x/2$. Then $2\pi = x$.
With the convention $0/0 = 0$, $x/x \le 1$.
Wrong: $@F$. Right: $@G$.
$x^2 > 0$ almost everywhere.
$x^2 > 0$ most of the time.
$@A$ half of the time.
Start with the easy direction, $x \ge 0$. Then $@A$.
Split on the sign. First $x \ge 0$: then $@A$.
There are two possibilities. \begin{itemize} \item $x \ge 0$. Then $@A$. \item $x < 0$. Then $|x| = -x$. \end{itemize}
At least one expert has $A_k \ge A_1$.
Mistake rounds: $@W$. Other rounds: $W_{t+1} \le W_t$.
\[ @W \quad (\text{Fehler}) \]
So long as $x \ge 0$, $@A$.
In the event that $x \ge 0$, $@A$.
Under the assumption $x \ge 0$ we have $@A$.
Under this extra hypothesis $@A$.
$@A$ to the right of zero.
We determine $x$ from $2x - 2 = 0$.
The optimum satisfies $2x - 2 = 0$.
The vertex is $x = 1$.
Если $x \ge 0$, то $@A$.
Negating the claim gives $x^2 + 1 < 2x$.
The opposite inequality is $x^2 + 1 < 2x$.
From $0$ to $1$, $x^2 \le x$.
First the easy half: $@A$.
\begin{itemize} \item $2x \ge N$. We get $4x \ge 2N$. \end{itemize}
\[ 2x \ge N \\ \Longrightarrow 4x \ge 2N \] \[ 2x < N \\ \Longrightarrow 4x < 2N \]
$2x \ge N$ => $4x \ge 2N$
$@F$ is the same as $x(x-2) \ge 0$.
Shrinking $\eta$, we have $\eta \le 1$.
We have to have $\eta n \le 1$.
Rearranging the experts, $\max_j A_j = A_1$.
We have $\max_j A_j = A_{j^*}$, so $A_{j^*} \ge A_1$.
We have $\max_j A_j = A_k$, so $A_k \ge A_1$.
With two terms, $\sum_j A_j = A_1 + A_2$.
For the terms that are positive, $@A$.
The rate follows from \[ \eta n = 1/\eta. \]
The idea is to have $\eta n = 1/\eta$.
The gradient gives $2x - 2 = 0$, so $x = 1$.
Let $f(x) = x^2 - 2x$. Then $f'(x) = 2x - 2 = 0$. So $x = 1$.
$4x \ge 2N$, assuming $2x \ge N$.
\[ @A. \] Here $x \ge 0$.
$@A$. (Assume $x \ge 0$.)
$@A$. Hence $|2x| = 2x$ when $x \ge 0$.
We get $@A$. Hence $|x| \le x$. Hence $2|x| \le 2x$. All this was for nonnegative input.
If $x \ge 1$ we are done. So $x < 1$.
The claim is trivial for $x = 0$. Dividing, \[ x/x = 1 \le 2. \]
For $n = 1$ we have $n^2 = n$. For larger values, $n^2 > n$.
\[ |x| = x \le 2x \quad \text{(Positiv)} \]
On average $@W$.
$@W$ holds $N$ times.
Since $\log(1+x) \le x$, we get $\log(1+x^2) \le x^2$.
"""
AMBIGUOUS = r"""
$(\sum_j A_j)^2 = \sum_j A_j^2 + 2\sum_{i < j} A_i A_j$
$\sum_{t=1}^n W_t + 1 = n + \sum_{t=1}^n W_t$
$1/\log_2(4/3) = 2.41$
$\frac{d}{dx}(d x^2) = 2dx$
Recall $\log(1+x) \le x$.
$1/x := 0$. So $x/x \le 1$.
$W_3 \le W_1$
$\|W\| \le W_1$
$2^{10} = 1000$
$\frac{\text{d}}{\text{d}x} x^2 = 2x$
$\frac{d}{d W_t} W_t^2 = 2W_t$
\[ \sum_{t=1}^n (W_t - W_{t-1}) = W_n - W_0 = W_n \] since $W_0 = 0$.
$\sum_{i=1}^N A_j = \sum_j A_j$
"""
SLIPS = r"""
This simplifies nicely to \[ @F \]
The rest is routine. We expand, collect like terms, and get $@F$.
Here we used that the losses lie in the unit interval. Consequently $@F$.
\begin{align*} x^2 &\ge 2x && \text{telescoping} \\ &= x + x && \text{(def. of $W_t$)} \end{align*}
A little rearrangement then gives the desired bound $@F$.
Squares are nonnegative, so $@T$. Expanding the bracket and moving the linear term across, we find $@F$.
The idea is to complete the square. A short computation shows that \[ @F. \]
We now bound the right-hand side from below. Dropping the constant term, \[ @F \] which is what we wanted.
By the AM--GM inequality applied to the two terms, $@F$.
Since the logarithm is increasing and $\eta$ is positive, we may divide to get $@F$.
It follows immediately from the previous display that $@F$.
Combining the two estimates yields $@F$, as required.
Note that the sum telescopes, leaving only the first and last terms: \[ @F \]
\textbf{Step 2.} Next we lower bound the potential. We have \[ @F \] where the last step uses convexity.
Using the hint, we can write $@F$.
Therefore, after simplifying, $@F$. This completes the proof.
Plugging this into the bound from part (a), we obtain \[ @F \]
We want to bound the regret. First, observe that $@F$.
The weights never increase, so $@F$.
Each mistake removes at least half of the remaining experts. Hence $@F$.
Recall that the learner predicts with the weighted majority. From the update rule, $@F$.
Let $W_t$ be the total weight at round $t$. Then $@W$.
For every round $t$, $@W$.
Summing over all rounds and using linearity, \[ @F \]
\section*{Problem 2}¶¶\begin{proof} Clearly $@F$. \end{proof}
# Homework 3¶¶**Solution.** We compute¶¶$$@F$$¶¶and we are done.
\begin{align*} x^2 &= x \cdot x && \text{by definition} \\ &\ge 2x && \text{(Titu's lemma)} \end{align*}
\begin{align*} x^2 &= x \cdot x && \text{expand the square} \\ &\ge 2x && \text{drop a nonnegative term} \end{align*}
\begin{align*} x^2 &\ge 2x && \text{since $x \ge 2$} \end{align*}
Multiplying both sides by the positive number $\eta$ preserves the inequality, so $@F$.
To finish, we rearrange: $@F$.
Finally, taking square roots of both sides gives us $@F$.
This is the key step. Because the function is convex, it lies above its tangent line, and therefore $@F$.
On the one hand $@T$. On the other hand, $@F$.
In other words, $@F$.
Solving for $x$, we get $@F$.
A standard trick is to add and subtract the same quantity: \[ @F \]
I will use the fact from lecture. It tells us that $@F$.
Now comes the crucial observation: $@F$.
Putting everything together, the total loss of the algorithm satisfies \[ @F. \]
As the exponential function is monotone, we deduce $@F$.
We start from the given bound and simplify the expression step by step. \[ @F \]
The left-hand side does not depend on $t$, so $@F$.
Applying Cauchy--Schwarz and then the triangle inequality, $@F$.
With this choice of step size, $@F$.
Both sides are positive, so we can take logs: $@F$.
It remains to bound the second term. We have $@F$.
Thus the regret is bounded as follows: \[ @F \]
Notice that the cross terms cancel, which leaves $@F$.
Hence, for all $t$, $@W$.
Since $@T$, $@F$.
Summing these inequalities over $t = 1, \dots, n$, $@F$.
Expanding, $(x+1)^2 = x^2 + 1$.
\begin{align*} 1 &\le N (1/2)^n \\ \implies 2^n &\le N \end{align*}
\[ x^2 = x \cdot x \ge 2x \] So $@G$. That was a pleasant afternoon.
If $x \ge 0$, then $@A$. So $@F + 1$.
$1/\log_2(4/3) = 2.61$
Let $f(x) = x^2$. Then $f'(x) = 7x^3$.
"""


@pytest.mark.parametrize("text", cases(NOT_ASSERTED + AMBIGUOUS))
def test_what_may_be_meant_otherwise_is_not_called_false(text):
    assert checked(text).status not in ("refuted", "undefined")


@pytest.mark.parametrize("text", cases(SLIPS))
def test_a_slip_in_ordinary_prose_is_refuted(text):
    assert checked(text).status == "refuted"


def test_a_lone_bound_may_be_about_the_flagged_rounds():
    given = ["n >= 1", "m[t] in {0, 1} for t in 1..n", "W[t] >= 1 for t in 1..n+1"]
    given += ["W[t+1] <= W[t]*(1 - m[t]/2) for t in 1..n"]
    for lead, status in [("The loss gives", "unknown"), ("For all $t$,", "refuted")]:
        text = spelled_out(f"{lead} $@W$.")
        assert check(text, "W[t+1] <= W[t] for t in 1..n", given, "n", lemmas=[]).status == status


def test_a_doubted_step_keeps_its_counterexample():
    [step] = checked("We would like $@F$.").steps
    assert step.status == "unknown" and "would" in step.message
    assert 0 < step.doubted.counterexample["x"] < 2


@pytest.mark.parametrize(
    "text",
    [
        r"$<u,v> - b \le 1$",
        r"$2<u,v> \le 2 + 2b$",
        r"$<u,v>^2 = (\sum_i u_i v_i)^2$",
        r"$\left\vert\left\vert u \right\vert\right\vert^2 = u \cdot u$",
        r"\DeclareMathOperator*{\best}{\textup{argmin}} Let $k = \best_i u_i$. Then $u_k \le u_1$.",
        r"Let $\pi = b/2$. Then $2\pi = b$.",
    ],
)
def test_this_notation_is_read(text):
    result = check(text, "b <= b + 1", ["m >= 1", "sum(u[i]*v[i] for i in 1..m) - b <= 1"], "m", lemmas=[])
    assert {step.status for step in result.steps} == {"proved"}


FLAWED = r"""
$@G$ \marginpar{$@F$}
\[ @G \tag{as $@F$} \]
\[ \underbrace{x^2}_{\ge 2x} + 1 \ge 2x \]
\[ @G \quad \text{since } @F \]
\[ @G \quad (@F) \]
\[ @G \quad [\text{using } @F] \]
$x \notin [0, 1]$ and $@G$
$x \not\in \{0\}$ and $@G$
$x \in \mathbb{Z}$ and $@G$
$x \in \mathbb{Q}$ and $@G$
$\{x\} \subseteq [0,1]$ and $@G$
\begin{empheq}[box=\fbox]{align} @F \end{empheq} $@G$
\begin{myeq} x^2 = 2x \end{myeq} $@G$
\input{steps} $@G$
$@G$ \includegraphics[width=3cm]{scan}
![work](a.png) $@G$
`x^2 >= 2x` so $@G$
x² ≥ 2x, so $@G$
$@G$. The rate is 50%, so $@F$.
$@G$. The rate is 50 % and so $@F$.
$x$ is positive, so $@G$
$x^2$ exceeds $2x$, so $@G$
$x^2$ is at least 1, so $@G$
Let $f(x) = x^2$. Then $f'(x) = 7x^3$. So $@G$.
Let $f(x) = x^2$. Taking logs, $f(x) = 7x^3$. So $@G$.
$g'(x) = 7x^3$. So $@G$.
$\frac{d}{dx} x^2 = x$. So $@G$.
\DeclareMathOperator{\Var}{Var} $\Var(x^2+1) \ge 2x$
$\mathrm{sgn}(x^2+1) \ge 2x$
$x^2 + 1 \ge 2x \operatorname{sgn} N$
\section{Why $@F$} $@G$
\begin{figure}\caption{$@F$}\end{figure} $@G$
\iffalse a \else $@F$ \fi $@G$
$@G$ \fbox{$@F$}
$@G$ and $[@F]$
$@G$, $\{ @F \}$
\[ \left\{ \begin{array}{l} @F \\ @G \end{array} \right. \] $@G$
\[ x^2 + 1 \ge_{@F} 2x \]
\[ @G \xrightarrow{@F} 1 > 0 \]
$x^2 \nless 2x$, $@G$
$x^2 \not< 2x$, $@G$
\begin{tabular}{l} $@F$ \end{tabular} $@G$
$@G$, with equality because $@F$.
Assume nothing more. \[ @F \] $@G$
$@G$, where $@F$.
\[ @G \overset{\text{def}}{=} 3 \]
$@G$ \item[$@F$]
$@G$ <b>so</b> $@F$
$@G$ \href{http://a.b}{$@F$}
$\sqrt{y^2} = (\sqrt y)^2$ for all real $y$, so $@G$.
\import{parts/}{rest} $@G$
\[ \underbrace{(x-1)^2}_{x^2 - 1} + 2x \ge 2x \] $@G$
\[ \underbrace{(x-1)^2}_{\text{positive}} + 2x \ge 2x \] $@G$
\[ \underbrace{(x-1)^2}_{\text{at most } 1} + 2x \ge 2x \] $@G$
\[ @G \text{ times } N \]
Let $f(t) = t^2$. Then $f'(t) = 7t^3$. $@G$
$@G$, 50%so $@F$
$@G$, since $x$ lies in $[0,1]$.
$@G$, as $x^2 - 2x$ is never negative.
$@G$, as $x$ is an integer.
$@G$. Also $2x$ is a lower bound on $x^2$.
$@G$, as squares are $> 0$.
$@G$¶```python¶assert x**2 >= 2*x¶```
$@G$¶```python¶x**2 >= 2*x¶```
$@G$¶```python¶x^2 = 2x¶```
"""
RIGHT = r"""
Let $k$ be the best. $(x-1)^2 \ge 0$, and $@G$.
> $@T$, so $@G$.
$@T$ => $@G$
\parindent=0pt $@T$ -> $@G$
Let $f(x) = x^2 - 2x + 1$. Then $f'(x) = 2x - 2$ and $f''(x) = 2 > 0$. So $@G$.
\[ x^2 + 1 \overset{(a)}{=} \underbrace{(x-1)^2}_{\ge 0} + 2x \ge 2x \quad \text{(as $@T$)} \]
$x \in \mathbb{R}$ and $n \in \mathbb{N}$, and $\eta$ is positive. $@G$, with equality iff $x = 1$.
\begin{enumerate}[label=(\alph*)] \item $@G$ \end{enumerate}
$@G$\footnote{Indeed $@T$.}
\[ @G \quad \text{by AM-GM} \]
\[ \text{Thus}\ @G \]
\[ \text{Thus } @G \]
\[ \text{Finally } @G \qquad \text{done} \]
\[ @G \text{ for all } x \]
\[ @G \text{for all } x \]
\[ @G \quad \forall x \in \mathbb{R} \]
\[ x^2 + 1 \ge 2x \, \text{QED} \]
Since `(x-1)^2 >= 0`, we get `x^2 + 1 >= 2x`.
Squares are $\ge 0$, so $@G$.
```python¶print([x * x + 1 - 2 * x for x in range(5)])¶```¶So $@G$.
\[ x^2 + 1 = \underbrace{(x-1)^2}_{\text{nonnegative}} + \underbrace{x + x}_{2x} \ge \underbrace{2x}_{B} \]
"""


@pytest.mark.parametrize("text", cases(FLAWED))
def test_what_is_false_or_unread_keeps_the_verdict_from_proved(text):
    assert checked(text).status in ("unknown", "refuted")


@pytest.mark.parametrize("text", cases(RIGHT))
def test_true_remarks_and_markup_cost_nothing(text):
    assert checked(text).status == "proved"


# A right proof, with a gap for prose (P), for a row's margin (M), for a sign (S) and for a term (U).
PROOF = (
    r"<P> We have $(x-1)^2 \ge 0$ <P>. <P> \begin{align*} x^2 + 1 &<S=> <U(x-1)^2> + 2x <M> \\ "
    r"&<S\ge> <U2x> <M> \end{align*} <P> So $x^2 + 1 <S\ge> 2x <M>$. <P>"
)
FALSE = [r"x^2 \ge 2x", "x = 7", "2 < 1", "x^2 ≤ -1", r"x \notin [0, 1]", r"x \in \mathbb{N}", r"1 \nleq 2", "0 >= 1"]
IN_PROSE = r"""
$#$
\(#\)
\[ # \]
#
(as $#$)
\footnote{Since $#$.}
\footnote{#}
\textbf{$#$}
\section*{$#$}
\begin{unheardof} # \end{unheardof}
\begin{gather} # \end{gather}
\unheardof{$#$}
\newcommand{\hide}{$#$}\hide
`#`
\verb!#!
\begin{verbatim} # \end{verbatim}
by 5%, and $#$
""".strip().splitlines()
IN_MARGIN = r"""
\quad #
\quad (#)
&& \text{since } #
\quad \text{(as $#$)}
\quad \text{#}
\quad \mbox{by $#$}
\tag{$#$}
\footnote{$#$}
\\ \intertext{and $#$, so}
\quad \because #
\quad \mathrm{#}
""".strip().splitlines()
ON_A_SIGN = [r"\overset{#}{@}", r"\underset{\text{$#$}}{@}", r"\stackrel{(#)}{@}", "@^{#}"]
ON_A_TERM = [r"\underbrace{@}_{#}", r"\overbrace{@}^{\text{as $#$}}", r"\underbrace{@}_\text{$#$}"]
WRAPPERS = {"P": IN_PROSE, "M": IN_MARGIN, "S": ON_A_SIGN, "U": ON_A_TERM}


def planted(draw):
    """The proof with one false relation in one gap, or with none if there is no generator."""
    start, *gaps = PROOF.split("<")
    chosen = draw.randrange(len(gaps)) if draw else None
    for place, gap in enumerate(gaps):
        kind, (own, rest) = gap[0], gap[1:].split(">", 1)
        if place == chosen:
            relation = draw.choice(FALSE)
            if kind == "P" and draw.random() < 0.3:  # one wrapper inside another
                own = draw.choice([r"\footnote{#}", r"\emph{#}", "(#)"]).replace("#", draw.choice(IN_PROSE[:3]))
            else:
                own = draw.choice(WRAPPERS[kind]).replace("@", own)
            own = own.replace("#", relation)
        start += own + rest
    return start


@pytest.mark.parametrize(
    ("seed", "count"),
    [(0, 2), pytest.param(0, 8, marks=pytest.mark.slow), pytest.param(1, 120, marks=pytest.mark.slow)],
)
def test_a_false_relation_planted_anywhere_is_never_proved(seed, count):
    assert checked(planted(None)).status == "proved"
    draw = random.Random(seed)
    for text in [planted(draw) for _ in range(count)]:
        assert checked(text).status in ("unknown", "refuted"), text


def test_a_remark_takes_no_number_and_is_shown():
    result = checked(r"\[ @G \quad \text{(as $@F$)} \] \includegraphics{scan} So $x^2 \le -1$")
    assert [step.status for step in result.steps] == ["proved", "unknown"]
    assert [(each.status, each.reading) for each in result.record().remarks] == [
        ("refuted", "x^2 >= 2*x"),
        ("unknown", ""),
    ]
    assert "unread" in repr(result) and "the file scan is not read" in repr(result)


@pytest.mark.parametrize(
    "rest", [r"\input{rest}", "so the sum >= 2x", "und daraus folgt alles", "¶```python¶y = 1  # add 2x¶```"]
)
def test_a_text_is_incomplete_only_if_all_of_it_was_read(rest):
    assert checked(r"$x^2 \ge 0$.").status == "incomplete"
    assert checked(rf"$x^2 \ge 0$. {rest}").status == "unknown"


@pytest.mark.parametrize(
    ("name", "status"),
    [("parts/end", "proved"), ("../outside", "unknown"), ("missing", "unknown"), ("main", "unknown")],
)
def test_the_command_follows_an_input_within_the_folder(tmp_path, name, status):
    (tmp_path / "work" / "parts").mkdir(parents=True)
    for path in ("work/parts/end.tex", "outside.tex"):
        (tmp_path / path).write_text(r"So $x^2 + 1 \ge 2x$.")
    (tmp_path / "work" / "main.tex").write_text(rf"$(x-1)^2 \ge 0$. \input{{{name}}}" + " " * 1000)
    run = CliRunner().invoke(main, ["check", str(tmp_path / "work" / "main.tex"), "--goal", GOAL, "--json"])
    assert json.loads(run.output)["status"] == status
