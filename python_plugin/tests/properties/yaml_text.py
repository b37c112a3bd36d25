"""Strategies for YAML, sound and damaged."""

from hypothesis import strategies as st

SYNTAX = (
    *" \n\t-:#[]{},&*!|>?'\"%\\\r\x00\x85\u2028\ufeff\xa0",
    *("- ", ": ", "? ", "\n  ", "\n\n", "&z ", "*z", "<<: ", "---\n", "...\n", "|+\n", ">2\n"),
    *("!!int ", "!!float ", "!!bool ", "!!str ", "!!null ", "!!binary ", "!!timestamp ", "!own "),
    *("!!map ", "!!seq ", "!!set ", "!!omap ", "!!pairs ", "%YAML 1.1\n", "''", "[]", "{}"),
    *("~", "=", "1", "0x_", "0b_", "._", ".nan", ".inf", "1:2", "2027-02-30", "2027-01-01", "on"),
    *('"\\ud800"', '"\\UFFFFFFFF"', '"\\0"', '"a\\nb"', "0x" + "f" * 4000, "{{ x }}", "😀"),
)


def values(words):
    texts = st.sampled_from(words) | st.text(max_size=5) | st.sampled_from(SYNTAX)
    scalars = st.one_of(texts, st.none(), st.booleans(), st.integers(), st.floats(), st.dates())
    return st.recursive(
        scalars,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
        max_leaves=5,
    )


@st.composite
def damaged(draw, files):
    """A piece of syntax put in anywhere, or where a line, a key or a value starts."""
    content, chance = draw(files), draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 3))):
        at = chance.randrange(len(content) + 1)
        if edge := chance.choice((b"", b"\n", b": ", b"- ")):
            at = content.find(edge, at) + len(edge)
        piece = chance.choice((*SYNTAX, "")).encode()
        content = content[:at] + piece + content[at + chance.choice((0, 0, 1, 2)) :]
    return content
