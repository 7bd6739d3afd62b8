"""From a file's bytes to its rows: compression, labels, .npz, and what `predict` knows of the training file."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

FIXTURES = Path(__file__).parent / "fixtures" / "models-0.1"
RNG = np.random.default_rng(3)
X, Y = RNG.normal(size=(40, 3)).round(4), RNG.normal(size=40).round(4)
LINES = [",".join(map(str, [*x, y])) + "\n" for x, y in zip(X, Y)]


def write(bench, name, content):
    (bench.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def config(bench, keys):
    whole = {} if "test_path" in keys else {"test_fraction": 0}
    return bench.config({"datasets": {"path": "data", "scaling": "none", **whole, **keys}, "variants": "rff-paired",
                         "D": 8, "seeds": 1})


def load(bench, content=None, **keys):
    """The test rows in the file's order, and their targets or the names of their classes."""
    if content is not None:
        write(bench, "data", content)
    out = bench.folder / f"arrays{len(list(bench.folder.glob('arrays*')))}"
    bench.call("export", config(bench, keys), "--row", 1, "-o", out)
    x = np.load(out / "x_test.npy")
    if not (out / "y_test.npy").exists():
        return x, None
    y, classes = np.load(out / "y_test.npy").ravel(), json.loads((out / "row.json").read_text()).get("classes")
    return x, [classes[int(i)] for i in y] if classes else y.tolist()


def refusal(bench, content=None, **keys):
    if content is not None:
        write(bench, "data", content)
    return bench.call("run", config(bench, keys), "--dry-run", status=2).stderr


def expect_table(found, x=X, y=Y):
    assert sorted(zip(found[0].tolist(), found[1])) == sorted(zip(x.tolist(), list(y)))


def with_labels(labels, header="x,y\n"):
    return header + "".join(f"{X[i, 0]},{labels[i % len(labels)]}\n" for i in range(len(X)))


def zstd(content):
    """One frame of one stored block."""
    block = (len(content) << 3 | 1).to_bytes(3, "little") + content
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(content)) + block


def saved(save, *args, **arrays):
    file = io.BytesIO()
    save(file, *args, **arrays)
    return file.getvalue()


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress, zstd])
def test_a_later_stream_is_read_whole_or_the_file_is_refused(bench, compress):
    first, second = (compress("".join(lines).encode()) for lines in (LINES[:20], LINES[20:]))
    expect_table(load(bench, first + second, target="last"))
    cuts = [second[:size] for size in (1, 3, 9, len(second) // 2, len(second) - 1)]
    for rest in [*cuts, b"\1" + second[1:], second[:2] + b"?" + second[3:], bytes(7) + second[7:]]:
        assert "damaged or cut short" in refusal(bench, first + rest, target="last")


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_joined_zip_files_are_refused(bench, method):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("t.csv", "".join(LINES))
    expect_table(load(bench, file.getvalue(), target="last"))
    assert "several archives are joined" in refusal(bench, file.getvalue() * 2, target="last")


def test_padding_and_skippable_frames_are_not_damage(bench):
    text = "".join(LINES).encode()
    for content in gzip.compress(text) + bytes(700), bz2.compress(text) + bytes(9), b"P*M\x18\4\0\0\0abcd" + zstd(text):
        expect_table(load(bench, content, target="last"))


@pytest.mark.parametrize("header, again, rows", [
    ("a,b,y\n", "a,b,y\n", "low,small,yes\nhigh,big,no\nlow,big,no\nhigh,small,yes\n"),
    ("a,b,y\n", '\ufeffA,"b",y\n', "low,small,yes\nhigh,big,no\nlow,big,no\nhigh,small,yes\n"),
    ("0,1,2,3\n", "0,1,2,3\n", "".join(LINES[:4])),
])
def test_a_repeated_header_is_refused_with_its_line(bench, header, again, rows):
    for keys in [{"header": True}] + [{}] * header.startswith("a"):
        message = refusal(bench, header + rows + again + rows, target="last", **keys)
        assert "data:6: the line repeats the header" in message


def test_whole_numbers_may_equal_a_numbered_header(bench):
    assert len(load(bench, "0,1,2\n2,1,0\n0,1,2\n1,1,0\n", target="none", header=True)[0]) == 3


@pytest.mark.parametrize("labels", [["250.1", "250.10", "0250.1", "1E2", "100"], [str(10**18 + i) for i in range(5)]])
def test_declared_labels_are_text(bench, labels):
    arff = f"@relation r\n@attribute x numeric\n@attribute y {{{','.join(labels)}}}\n@data\n"
    for content, keys in (with_labels(labels), {"categorical": "y"}), (with_labels(labels, arff), {}):
        expect_table(load(bench, content, target="y", **keys), X[:, :1], labels * 8)
        assert load(bench, content, target="x", **keys)[0].sum(axis=0).tolist() == [8] * 5


def test_whole_number_classes_past_2_to_the_53_stay_apart(bench):
    labels = [str(10**18 + i) for i in range(4)] + ["7"]
    files = [(with_labels(labels), {"target": "y"}),
             (with_labels(labels, "@attribute x real\n@attribute y integer\n@data\n"), {}),
             ("".join(f"+{label} 1:{x}\n" for x, label in zip(X[:, 0], labels * 8)), {}),
             (saved(np.savez, X=X[:, :1], y=np.array(labels * 8, np.int64)), {})]
    for content, keys in files:
        expect_table(load(bench, content, task="classification", **keys), X[:, :1], labels * 8)
        assert "task: classification" in refusal(bench, **keys)
    expect_table(load(bench, with_labels(labels[:2]), target="y"), X[:, :1], labels[:2] * 20)
    assert set(load(bench, with_labels(labels), target="y", task="regression")[1]) == {7, 1e18}


@pytest.mark.parametrize("labels", [["1Story", "1.5Fin", "2.5Unf", "SLvl"], ["1.5Fin", "1.5Unf"], ["'-1'", "'1'"]])
def test_labels_may_start_with_digits(bench, labels):
    expect_table(load(bench, with_labels(labels), target="y"), X[:, :1], labels * (40 // len(labels)))


@pytest.mark.parametrize("labels", [["1.5kg", "2kg"], ["1.5lbs", "2lbs"], ["1.5K", "2.5M"]])
def test_measurements_are_not_labels(bench, labels):
    assert "units" in refusal(bench, with_labels(labels), target="x")


def test_arff_takes_blanks_for_commas(bench):
    forms = [("a 'b, c'", "{} '{}' {}"), ("a,'b, c'", "{}\t'{}'  {} % note, here"), ("a 'b, c'", "{},'{}',{}")]
    for values, row in forms:
        header = f"@relation r\n@attribute x real\n@attribute c {{{values}}}\n@attribute y real\n@data\n"
        rows = row.format(1.5, "b, c", 0.5) + "\n2.5 a 1.5\n3.5,a,2.5\n"
        expect_table(load(bench, header + rows), np.array([[1.5, 0, 1], [2.5, 1, 0], [3.5, 1, 0]]), [0.5, 1.5, 2.5])


@pytest.mark.parametrize("keys", [{}, {"categorical": "last"}])
def test_the_form_of_uci_s_adult_pair(bench, keys):
    def rows(count, end):
        return "".join(f"{20 + 7 * i % 11}, {['Private', 'State-gov', '?'][i % 3]}, {['11th', '7th-8th'][i % 2]}, "
                       f"{['<=50K', '>50K'][i % 4 == 0]}{end}\n" for i in range(count)) + "\n"

    write(bench, "test", "|1x3 Cross validator\n" + rows(9, "."))
    keys = {"test_path": "test", "target": "last", **keys}
    assert "missing: drop" in refusal(bench, rows(30, ""), **keys)
    x, y = load(bench, missing="drop", **keys)
    assert x.shape == (6, 5) and sorted(y) == ["<=50K"] * 4 + [">50K"] * 2
    bench.call("fit", config(bench, {"missing": "mean", **keys}), "--row", 1, "-o", "model")
    assert len(bench.call("predict", "model", "test").stdout.split()) == 1 + 9


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(bench, save):
    expect_table(load(bench, saved(save, y=Y, notes=np.arange(3), X=X)))
    expect_table(load(bench, saved(save, x=np.asfortranarray(X), Y=Y), target="y"))
    assert load(bench, target="none")[1] is None
    assert "labels_array" in refusal(bench, target="last")
    expect_table(load(bench, array="x", target="last"), X[:, :2], X[:, 2])
    expect_table(load(bench, saved(save, np.column_stack([X, Y])), target="last"))

    assert "`array` to one of a, b, c, d" in refusal(bench, saved(save, a=X[:30], b=Y[:30], c=X[30:], d=Y[30:]))
    assert "`labels_array` to one of" in refusal(bench, array="a")
    assert "both the rows and their targets" in refusal(bench, array="b", labels_array="b")
    assert "each row needs one label" in refusal(bench, array="a", labels_array="d")
    found = load(bench, array="a", labels_array="b", test_path="data", test_array="c", test_labels_array="d")
    expect_table(found, X[30:], Y[30:])
    assert "not an .npz" in refusal(bench, "".join(LINES), array="a", target="last")


def test_text_in_an_array_gives_labels(bench):
    labels = ["1.1", "1.10", "gr\u00fcn", "NA"] * 10
    for array in np.array(labels), np.array(labels, ">U9"), np.char.encode(labels):
        expect_table(load(bench, saved(np.savez, X=X, y=array)), X, labels)
    assert "astype(str)" in refusal(bench, saved(np.savez, X=X, y=np.array(labels, object)))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_damaged_npz_is_refused(bench, save):
    whole = saved(save, X=X, y=Y)
    for member in zipfile.ZipFile(io.BytesIO(whole)).infolist():
        at = member.header_offset + member.compress_size
        assert "damaged" in refusal(bench, whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])
        assert "cut short" in refusal(bench, whole[:at])


def test_other_programs_files_are_named(bench):
    files = {"MATLAB": saved(scipy.io.savemat, {"X": X}), "pickle": pickle.dumps(X), "HDF5": b"\x89HDF\r\n\x1a\n\0",
             "Parquet": b"PAR1\x15\0", "R data": gzip.compress(b"X\n\0\0\0\3"),
             "SciPy sparse": saved(scipy.sparse.save_npz, scipy.sparse.csr_matrix(X))}
    for name, content in files.items():
        assert name in refusal(bench, content, target="last")
    expect_table(load(bench, "PAR1,PAR2,PAR3,y\n" + "".join(LINES), target="y"))


def fit(bench, content, **keys):
    write(bench, "data", content)
    bench.call("fit", config(bench, keys), "--row", 1, "-o", "model")


def predict(bench, text, *options):
    return [float(value) for value in bench.call("predict", "model", *options, input=text).stdout.split()[1:]]


def test_predict_reads_an_npz(bench):
    fit(bench, saved(np.savez, X=X, y=Y))
    write(bench, "new", saved(np.savez, a=X[:5], b=X[5:]))
    expected = predict(bench, "".join(line.rsplit(",", 1)[0] + "\n" for line in LINES))
    assert len(expected) == 40 and predict(bench, "", "data") == expected
    assert predict(bench, "", "new", "--array", "a") == pytest.approx(expected[:5])


def test_predict_codes_a_new_label_as_none_of_the_known(bench):
    rows = "".join(f"{x},{'pq'[i % 2]},{y}\n" for i, (x, y) in enumerate(zip(X[:, 0], Y)))
    fit(bench, "x,city,y\n" + rows, target="y")
    done = bench.call("predict", "model", input="x,city\n0.5,p\n0.5,r\n0.5,q\n")
    assert ":3: note" in done.stderr
    assert "nearly the same" in bench.call("predict", "model", input="x,city\n0.5,P\n", status=2).stderr
    found = [float(value) for value in done.stdout.split()[1:]]
    assert predict(bench, "Report,\n0.5,p\n0.5,r\n0.5,q\n") == found

    # The same model on columns that were coded by hand.
    fit(bench, "".join(f"{x},{1 - i % 2},{i % 2},{y}\n" for i, (x, y) in enumerate(zip(X[:, 0], Y))), target="last")
    assert predict(bench, "0.5,1,0\n0.5,0,0\n0.5,0,1\n") == pytest.approx(found, rel=1e-12)


def test_predict_keeps_declared_labels_apart(bench):
    fit(bench, with_labels(["1.1", "1.10"]), target="x", categorical="y")
    assert len(set(predict(bench, "y\n1.1\n1.10\n1.100\n"))) == 3


def test_a_model_of_version_0_1_still_merges_spellings_of_a_number(bench):
    printed_by_0_1 = [1.681406501838274, 1.681406501838274, 2.658504434395155]
    done = bench.call("predict", FIXTURES / "numbered-labels.model", input="code\n1.1\n1.10\n2.0\n")
    assert [float(value) for value in done.stdout.split()[1:]] == pytest.approx(printed_by_0_1, abs=1e-9)
    assert not done.stderr


def test_predict_knows_how_the_training_file_was_written(bench):
    fit(bench, "0,1,2,3\n" + "".join(LINES), target="last", header=False)
    assert len(predict(bench, "0,1,2\n1.5,2,3\n")) == 2

    fit(bench, "".join(LINES).replace(",", "\t").replace(".", ","), target="last")
    assert predict(bench, "1,500\t2\t3\n") == predict(bench, "1.5,2,3\n")


def test_predict_does_not_force_the_training_file_s_separator(bench):
    fit(bench, "".join(line.split(",", 1)[1] for line in LINES), target=2)
    assert predict(bench, "1,5;2,5\n") == predict(bench, "1.5,2.5\n")
    fit(bench, "".join(LINES).replace(",", " "), target="last")
    assert "empty" in bench.call("predict", "model", input="1.5\t\t2\t3\n0.5\t1\t2\t3\n", status=2).stderr


def test_predict_takes_no_row_of_words_for_a_header(bench):
    rows = "".join(f"{'ab'[i % 2]},{'uvw'[i % 3]},{y}\n" for i, y in enumerate(Y))
    fit(bench, "p,q,y\n" + rows, target="y")
    expected = predict(bench, rows)
    assert predict(bench, "a,u\nb,v\n") == pytest.approx(expected[:2])
    assert predict(bench, "Today\nq,p\nu,a\n") == pytest.approx(expected[:1])
    assert len(predict(bench, "a,new\n")) == 1
    assert "`header`" in bench.call("predict", "model", input="one,two\na,u\n", status=2).stderr
    assert len(predict(bench, "one,two\na,u\n", "--header=false")) == 2
