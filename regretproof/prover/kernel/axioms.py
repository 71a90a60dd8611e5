"""The facts that the kernel takes on trust. `a`, `b`, `k`, `c` and `d` are integers; `f` is any sequence."""

from __future__ import annotations

from regretproof.language.plain.parser import parse_formula
from regretproof.logic.terms import Term

_TABLE = {
    "inverse": "x != 0 implies x * (1/x) = 1",
    "floor": "floor(x) <= x < floor(x) + 1",
    "exp-tangent": "exp(x) >= 1 + x and (x != 0 implies exp(x) > 1 + x)",
    "exp-order": "(x <= y implies exp(x) <= exp(y)) and (x < y implies exp(x) < exp(y))",
    "exp-log": "x > 0 implies exp(log(x)) = x",
    "log-exp": "log(exp(x)) = x",
    "log-product": "x > 0 and y > 0 implies log(x*y) = log(x) + log(y)",
    "log-tangent": "x > 0 implies log(x) <= x - 1 and (x != 1 implies log(x) < x - 1)",
    "log-order": "(0 < x <= y implies log(x) <= log(y)) and (0 < x < y implies log(x) < log(y))",
    "power-exp": "x > 0 implies x^y = exp(y * log(x))",
    "power-zero": "y > 0 implies 0^y = 0",
    "power-sign": "x >= 0 and y >= 0 implies x^y >= 0",
    "power-product": "x >= 0 and z >= 0 and y > 0 implies (x*z)^y = x^y * z^y",
    "power-power": "x >= 0 and y > 0 and z > 0 implies (x^y)^z = x^(y*z)",
    "power-step": "k >= 1 implies x^k = x * x^(k-1)",
    "power-integer": "k >= 0 implies floor(a^k) = a^k",
    "factorial": "k >= 0 implies factorial(k) = prod(j for j in 1..k)",
    "sum-empty": "b < a implies sum(f[j] for j in a..b) = 0",
    "sum-step": "a <= b implies sum(f[j] for j in a..b) = sum(f[j] for j in a..b-1) + f[b]",
    "sum-count": "a <= b + 1 implies sum(1 for j in a..b) = b - a + 1",
    "sum-split": "a <= k + 1 <= b + 1 implies "
    "sum(f[j] for j in a..b) = sum(f[j] for j in a..k) + sum(f[j] for j in k+1..b)",
    "sum-telescope": "a <= b + 1 implies sum(f[j+1] - f[j] for j in a..b) = f[b+1] - f[a]",
    "sum-swap": "sum(f[i, j] for i in a..b for j in c..d) = sum(f[i, j] for j in c..d for i in a..b)",
    "sum-sign": "(f[j] >= 0 for j in a..b) implies sum(f[j] for j in a..b) >= 0",
    "sum-member": "(f[j] >= 0 for j in a..b) and a <= k <= b implies sum(f[j] for j in a..b) >= f[k]",
    "sum-witness": "sum(f[j] for j in a..b) > 0 implies a <= b and max(f[j] for j in a..b) > 0",
    "prod-empty": "b < a implies prod(f[j] for j in a..b) = 1",
    "prod-step": "a <= b implies prod(f[j] for j in a..b) = prod(f[j] for j in a..b-1) * f[b]",
    "prod-sign": "(f[j] >= 0 for j in a..b) implies prod(f[j] for j in a..b) >= 0",
    "prod-exp": "(f[j] > 0 for j in a..b) implies prod(f[j] for j in a..b) = exp(sum(log(f[j]) for j in a..b))",
    "argmax-range": "a <= b implies a <= argmax(f[j] for j in a..b) <= b",
    "argmax-bound": "a <= k <= b implies f[k] <= max(f[j] for j in a..b)",
    "argmax-first": "a <= k < argmax(f[j] for j in a..b) implies f[k] < max(f[j] for j in a..b)",
}

AXIOMS: dict[str, Term] = {name: parse_formula(text, {"a", "b", "c", "d", "k"}) for name, text in _TABLE.items()}
