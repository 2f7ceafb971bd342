import gzip
import runpy
from pathlib import Path

SCRIPT = runpy.run_path(Path(__file__).parents[2] / "scripts" / "prepare_newsgroups.py")


def test_only_the_words_of_each_body_are_kept(tmp_path):
    for part in ("train", "test"):
        for group in SCRIPT["GROUPS"]:
            folder = tmp_path / f"20news-bydate-{part}" / group
            folder.mkdir(parents=True)
            (folder / "1").write_text(
                "Subject: header\n\nAnn writes:\n> quoted\nThe Zebra me@host\n--\nsignature"
            )
            (folder / "2").write_text("Subject: empty\n\n> quoted")
    SCRIPT["prepare"](tmp_path, tmp_path)
    assert (tmp_path / "news5.vocab.txt").read_text() == "zebra"
    assert (tmp_path / "news5.libsvm").read_text().splitlines() == [
        f"{y} 1:1" for y in range(5)
    ] * 2
    every = gzip.decompress((tmp_path / "news20.libsvm.gz").read_bytes())
    assert every == (tmp_path / "news5.libsvm").read_bytes()
