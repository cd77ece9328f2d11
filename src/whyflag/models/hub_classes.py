"""Works out from its outputs' names what a Hugging Face classifier holds harmless."""

import logging
import re
from collections.abc import Sequence
from typing import NamedTuple

from whyflag.decision import NORMAL

logger = logging.getLogger(__name__)

_HARMLESS = (
    "normal|neutral|neither|none|nothing|no|not|ok|okay|clean|safe|sfw|benign|harmless|fine|civil"
    "|acceptable|appropriate|legit|legitimate|ham|healthy|innocuous|inoffensive|unbiased|false"
)
_HARMFUL = "hat|tox|off|abus|sexis|racis|misog|harm|profan|bull|harass|insult|spam|bias|aggress"
_SAYS_HARMLESS = re.compile(
    # "not safe" says the opposite, and "nonsense" denies nothing.
    rf"(label \d+ )?(({_HARMLESS})( speech| language| content)?"
    rf"|(non|not|no) (?!({_HARMLESS})\b).+|(non|not|no|un)({_HARMFUL}).*)"
)
_NUMBERED = re.compile(r"(label ?)?\d+")
# Models trained on Jigsaw's bias data also say which groups a post mentions, which is no harm.
_MENTIONS = re.compile(
    "male|female|transgender|heterosexual|homosexual gay or lesbian|bisexual|christian|jewish"
    "|muslim|hindu|buddhist|atheist|black|white|asian|latino|.* disability|psychiatric or mental"
    " illness|other (gender|sexual orientation|religion|race or ethnicity)"
)


class Classes(NamedTuple):
    labels: tuple[str, ...]  # `normal` last
    harmful: list[int]  # the output behind each label before `normal`
    harmless: list[int]


def read_classes(model: str, names: Sequence[str], *, independent: bool) -> Classes:
    """`independent` outputs are each a yes or no, and need no harmless one among them."""
    plain = [re.sub(r"[\W_]+", " ", name).strip().lower() for name in names]
    harmless = [at for at, name in enumerate(plain) if _SAYS_HARMLESS.fullmatch(name)]
    if len(names) == 1 and harmless:
        return Classes((f"not {names[0]}", NORMAL), [], harmless)
    if independent:
        # Without a class for toxicity itself, `muslim` would mean an attack on Muslims.
        if "toxicity" in plain:
            harmless += [at for at, name in enumerate(plain) if _MENTIONS.fullmatch(name)]
    elif {"negative", "positive"} <= set(plain) and NORMAL not in plain:
        harmless = [at for at, name in enumerate(plain) if "negative" not in name]
        _warn(model, names, harmless)
    elif not harmless:
        harmless = [0]
        if len(names) > 2 or not all(map(_NUMBERED.fullmatch, plain)):
            _warn(model, names, harmless)
        else:
            logger.info(f"{model} does not name its classes; {names[0]} is taken as {NORMAL}")
    if len(harmless) == len(names):
        harmless = [plain.index(NORMAL) if NORMAL in plain else 0]
        _warn(model, names, harmless)
    harmful = [at for at in range(len(names)) if at not in harmless]
    return Classes((*(names[at] for at in harmful), NORMAL), harmful, harmless)


def _warn(model: str, names: Sequence[str], harmless: Sequence[int]) -> None:
    logger.warning(
        f"{model} does not say which of its classes ({', '.join(names)}) is harmless; "
        f"{' and '.join(names[at] for at in harmless)} will be reported as {NORMAL}. To choose "
        f"another, save the model in a folder and name that class {NORMAL!r} in its config.json"
    )
