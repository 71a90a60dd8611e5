"""A whole text: going on from a repair, kept verdicts, orders of growth and the overall limit."""

from regretproof import proofread
from regretproof.prover.proofreading.outline import outline
from regretproof.prover.proofreading.running import judge_lines

SLIPPED = r"""
Suppose that $\eta R \le c + \eta^2 L$. Dividing, we get
$$R \le \frac{c}{\eta} - \eta L.$$
Hence
$$R - \eta L \le \frac{c}{\eta}.$$
"""


def test_a_later_line_goes_on_from_the_repair():
    _, slip, after = proofread(SLIPPED, 8).steps
    assert slip.status == "suspect" and "sign" in slip.repair
    assert after.status == "follows" and not any("- eta*L" in need for need in after.needs)


def test_only_a_changed_line_is_judged_again():
    kept, totals = {}, []
    text = "$$(a+b)^2 = a^2+2ab+b^2$$ and $$(x+1)(x-1) = x^2-1$$ and $$(u+v)^3 = u^3+3uv(u+v)+v^3$$"
    judge_lines(outline(text), 8, {}, kept, lambda done, total: None)
    edited = outline(text.replace("u^3+3uv(u+v)+v^3", "(u+v)(u+v)^2"))
    judged = judge_lines(edited, 8, {}, kept, lambda done, total: totals.append(total))
    assert [each.verdict.status for each in judged] == ["follows"] * 3 and max(totals) <= 2


def test_past_the_overall_limit_a_line_says_so_and_is_not_kept():
    kept = {}
    (judged,) = judge_lines(outline("$$(a+b)^2 = a^2+2ab+b^2$$"), 8, {}, kept, lambda done, total: None, overall=0)
    assert judged.verdict.status == "unknown" and "whole text" in judged.verdict.message and not kept


def test_an_order_of_growth_says_what_is_fixed():
    right, wrong, bare = proofread(r"$$G\sqrt{2T} + 3 = O(\sqrt{T})$$ $$c T = O(\sqrt{T})$$ $$Q = O(\log T)$$", 8).steps
    assert right.status == "follows" and "T grows, with G fixed" in right.needs
    assert wrong.status == bare.status == "unknown"


def test_a_divisor_in_an_order_of_growth_shrinks():
    text = r"$$\frac{2}{\epsilon} \ln\frac{4}{\delta} = O(\frac{1}{\epsilon} \ln\frac{1}{\delta})$$"
    right, wrong = proofread(text + r"$$\frac{2}{\epsilon^2} = O(\frac{1}{\epsilon})$$", 8).steps
    assert right.status == "follows" and "delta <= 1/2" in right.needs
    assert wrong.status == "unknown"


def test_one_slip_does_not_hide_another():
    text = "$$Q = (a+2b)^2 = a^2+2ab+4b^2$$ and $$S = (a+3b)^2 = a^2+3ab+9b^2$$"
    assert len(proofread(text, 8).suspects) == 2


def test_a_changed_line_is_shown_before_those_that_rest_on_it():
    kept, shown = {}, []
    text = r"Let $q = a + b$. So $$(a+b)^2 = %s$$ and so $$a^2+2ab+b^2 + c \le q^2 + d$$"
    judge_lines(outline(text % "a^2+2ab+b^2"), 8, {}, kept, lambda done, total: None)
    judge_lines(outline(text % "q (a + b)"), 8, {}, kept, lambda done, total: None, interim=shown.append)
    _, changed, later = shown[0]
    assert changed.verdict.status == "follows" and "judged again" in later.verdict.message
