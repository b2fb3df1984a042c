"""The ways in which people write that a value is missing, in lower case."""

MISSING = frozenset(
    {
        *("", "?", ".", "-", "--", "---", "\u2013", "\u2014"),
        *("na", "n/a", "n.a.", "n.a", "nan", "-nan", "nat", "null", "(null)", "\\n"),
        *("<na>", "<null>", "(blank)", "missing", "缺失"),
        *("#n/a", "#na", "#nv", "#null!", "#div/0!", "#value!", "#ref!", "#num!", "#name?"),
    }
)

# Among words these are answers in their own right; among numbers or dates they are gaps.
NO_QUANTITY = MISSING | {
    *("none", "nil", "unknown", "undefined", "not available", "not applicable", "no data"),
    *("n/d", "nd", "n.d.", "k.a.", "tbd", "/", "*", "..", "...", "无", "未知", "空"),
}
