import json
import random
import shutil
import subprocess

import pytest

from reviewer.evaluators.rules.js_patterns import JsPattern, compile_schema_pattern, utf16_units
from reviewer.evaluators.rules.patterns import Budget, compile_pattern

NODE = """
const tried = JSON.parse(require("fs").readFileSync(0, "utf8"));
const starts = (source, flags, texts) => {
  try { var pattern = new RegExp(source, flags + "y"); } catch { return null; }
  return texts.map(text => {
    let at = 0;
    for (const char of [...(flags ? text : text.split("")), ""]) {
      pattern.lastIndex = at;
      if (pattern.test(text)) return at;
      at += char.length;
    }
    return null;
  });
};
console.log(JSON.stringify(tried.map(([s, texts]) => ["", "u"].map(f => starts(s, f, texts)))));
"""
SETS = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S", r"\p{L}", r"\P{Lu}"]
CHARACTERS = [*"aaabb1_- é😀", r"\n", r"\.", r"\x61", r"\u00e9", r"\u{1F600}", r"\ud83d\ude00"]
ODD = [*"]{}()[*^$|", "{,2}", *(f"\\{each}" for each in [*"-/0128AZbckpux", "cJ", "c1", "141"])]
REPEATS = [""] * 9 + ["*", "+", "?", "*?", "+?", "{2}", "{0,2}", "{1,}", "{1,2}?"]
OPENERS = ["(", "(", "(?:", "(?=", "(?!", "(?<=", "(?<!", "(?<n>"]
LETTERS = "aaaabbb1_- .AZé٣😀\n\r\u2028\ufeff\x85\x1c\xa0"


def random_pattern(rng, depth=0):
    def term():
        roll = rng.random()
        if roll < 0.12:
            return rng.choice(["^", "$", r"\b", r"\B", "|"])
        if roll < 0.3 and depth < 2:
            atom = f"{rng.choice(OPENERS)}{random_pattern(rng, depth + 1)})"
        elif roll < 0.45:
            members = rng.choices([*SETS, *CHARACTERS, "a-z", "-", ".", r"\b"], k=rng.randrange(4))
            atom = f"[{rng.choice(['', '^'])}{''.join(members)}]"
        elif roll < 0.52:
            atom = rng.choice(ODD)
        else:
            atom = rng.choice([*SETS, *CHARACTERS, *"...", r"\1", r"\1", r"\k<n>"])
        return atom + rng.choice(REPEATS)

    return "".join(term() for _ in range(rng.randint(1, 4)))


def differences(seed, count):
    rng = random.Random(seed)
    tried = [
        (
            random_pattern(rng),
            ["".join(rng.choices(LETTERS, k=rng.randrange(6))) for _ in range(12)],
        )
        for _ in range(count)
    ]
    node = subprocess.run(
        ["node", "-e", NODE], input=json.dumps(tried), capture_output=True, text=True, check=True
    )
    for (source, texts), (plain, unicode) in zip(tried, json.loads(node.stdout), strict=True):
        try:
            search = JsPattern(source).compiled.search
            ours = [(found := search(utf16_units(text))) and found.start() for text in texts]
        except ValueError:
            ours = None
        if ours != plain:
            yield source, texts, ours, plain
        if unicode is not None:
            found = map(compile_schema_pattern(source).search, texts)
            ours = [each and len(utf16_units(each.string[: each.start()])) for each in found]
            if ours != unicode:
                yield source, texts, ours, unicode


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_random_patterns_match_where_they_do_in_node():
    assert list(differences(seed=1, count=1200)) == []


@pytest.mark.parametrize(
    ("source", "matched", "unmatched"),
    [
        (r"^[\w-.]+$", "a-b.c", "a,b"),
        (r"^[\d-x]+\_$", "1-x_", "A_"),
        (r"^[^\W_]+$", "e", "é"),
        (r"^\S+$", "\x85", "\ufeff"),
        (r"^[^]x[y]$", "\nxy", "a"),
        (r"^.$", "😀", "\u2028"),
        (r"^(?:(a)|b)+\1$", "ab", "aba"),
        (r"^a{0,99999999999}$", "aa", "b"),
        # Python's own syntax
        (r"(?i)^abc$", "ABC", "ABC\n"),
        (r"\Aa\Z", "a", "AaZ"),
        (r"^[[:alpha:]]+$", "ab", "a]"),
        (r"^[]a]+$", "]a", "b"),
        (r"^a{,2}$", "aa", "a{,2}"),
        (r"^(?P<x>\d)(?P=x)a++$", "11a", "٣٣a"),
        (r"^\pL\N{BULLET}$", "é•", "pLN{BULLET}"),
    ],
)
def test_schema_patterns(source, matched, unmatched):
    pattern = compile_schema_pattern(source)
    assert pattern.search(matched)
    assert not pattern.search(unmatched)


def test_a_match_in_utf16_units_is_placed_in_code_points():
    assert JsPattern("b.").search("😀😀b😀c", Budget()) == (2, 4)
    assert JsPattern("^.$").search("😀", Budget()) is None


@pytest.mark.parametrize(
    "pattern",
    [
        "(?:a{300})(?#){300}",
        "(?:a{300})(?i){300}",
        "(?x)(?:a{300}) # )\n {300}",
        "(?x)(?:a{3 0 0}){3 0 0}",
        "(?:a{0000000000300}){0000000000300}",
        "(?#[)(?:a{300}){300}]",
        "(?V1)(?:a{300}[[a])]){300}",
        "(?fi)[\0-\uffff]{300}",
        f"[{''.join(map(chr, range(0x4E00, 0x5200, 2)))}]{{2000}}",
    ],
    ids=range(9),
)
def test_no_spelling_hides_the_size_of_a_pattern(pattern):
    with pytest.raises(ValueError, match="too large"):
        compile_pattern(pattern)


def test_a_large_count_is_allowed():
    assert compile_pattern("[a-z0-9_.-]{40000}").fullmatch("a" * 40_000)


def test_a_long_literal_is_matched_within_the_limit():
    budget = Budget()
    assert budget.run(compile_pattern("a" * 3000).search, "b" + "a" * 9000).span() == (1, 3001)
    assert budget.left > 0
