"""`list`, and the page of methods that must keep up with it."""

import re

from conftest import ROOT

PAGE = (ROOT / "docs" / "methods.md").read_text()


def names(bench, topic):
    first_table = bench.call("list", topic).stdout.split("\n\n")[0]
    return re.findall(r"^  (\S+)", first_table, re.MULTILINE)


def test_each_topic_is_a_part_of_the_whole(bench):
    parts = [bench.call("list", topic).stdout for topic in ("variants", "kernels", "metrics", "datasets")]
    assert bench.call("list").stdout == "\n".join(parts)
    assert "Rahimi and Recht" in parts[0] and "sequence: sobol | halton (default: sobol)" in parts[0]
    assert "nu: number > 0, <= 1000000 (default: 1.5)" in parts[1]
    assert 'did you mean "kernels"?' in bench.call("list", "kernel", status=2).stderr


def test_the_page_names_every_parameter_and_choice(bench):
    listing = bench.call("list", "variants").stdout + bench.call("list", "kernels").stdout
    params = re.findall(r"^ {23}(\w+): (.*) \(default", listing, re.MULTILINE)
    words = {word for name, values in params for word in [name, *(values.split(" | ") if "|" in values else [])]}
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", PAGE))))
    assert "rpcholesky" in words and words - quoted - {"true", "false", "paired"} == set()


def test_the_page_s_table_says_which_kernels_each_variant_takes(bench):
    kernels, variants = names(bench, "kernels"), names(bench, "variants")
    rows = bench.run({"datasets": {"generator": "friedman1", "n": 12, "d": 5}, "kernels": kernels,
                      "variants": variants, "D": 4, "seeds": 1})
    for variant in variants:
        cell = re.search(rf"^\| `{variant}` \| (.*?) \|", PAGE, re.MULTILINE)[1]
        named = set(re.findall(r"`(\w+)`", cell))
        taken = {row["kernel"] for row in rows if row["variant"] == variant and row["status"] == "ok"}
        assert taken == (set(kernels) - named if cell.startswith("all") else named), variant
