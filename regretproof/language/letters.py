"""The names that LaTeX writes with a backslash, and how Unicode writes them."""

_SMALL = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi"
_CAPITAL = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"

GREEK = dict(
    zip(f"{_SMALL} omega {_CAPITAL} ell".split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩℓ", strict=True),
)
# An accented letter is the name with the accent's word after it: \hat y is yhat.
ACCENTS = ("hat", "bar", "tilde")
