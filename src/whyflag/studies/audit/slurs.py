"""Masks the commonest English slurs, for tables of terms that get printed and passed on."""

import re

_SLUR = re.compile(
    r"(?<!s)nigg|niglet|^negro|[fj]agg|^fags?$|^[kd][iy]kes?$|^yids?$|^heebs?$|^spi[ck]+s?$"
    r"|^chinks?$|^gooks?$|^coons?$|^pakis?$|^japs?$|^nips?$|^beaners?$|^wetback|^trann|^shemale"
    r"|^retard|(shit|mud)skin|(rag|towel)head|^muzz(ie|rat)|^mud?slime|^goatfuck|^sheboon|^cunts?$"
)


def mask_slur(term: str) -> str:
    """`term` with stars for the second and third letters of a slur in it."""
    if not (found := _SLUR.search(term)):
        return term
    start, end = found.start() + 1, min(found.start() + 3, len(term) - 1)
    return term[:start] + "*" * (end - start) + term[end:]
