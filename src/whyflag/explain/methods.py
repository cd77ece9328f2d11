"""The names of the methods. This module is light enough for `--help`."""

from whyflag.errors import InputError

METHODS = ("rules", "model", "attention", "occlusion", "lime", "shapley", "gradients", "soc")
# Which words of a rule explain a post.
RULE_WORDS = {
    "rule": "as the rules say",
    "first": "first match",
    "all": "all matches",
    "named": "named nodes",
}
_ALIASES = {
    "rule": "rules",
    "own": "model",
    "oc": "occlusion",
    "loo": "occlusion",
    "leave-one-out": "occlusion",
    "shap": "shapley",
    "kernel-shap": "shapley",
    "kernelshap": "shapley",
    "shapley-values": "shapley",
    "ig": "gradients",
    "gradient": "gradients",
    "integrated-gradients": "gradients",
    "sampling-and-occlusion": "soc",
}


def method_named(name: str) -> str:
    """The method that a name or an alias stands for."""
    plain = "-".join(name.lower().replace("_", " ").split())
    method = _ALIASES.get(plain, plain)
    if method not in (*METHODS, "lime-hatexplain"):
        raise InputError(f"{name!r} is no method; use {', '.join(METHODS)}")
    return method
