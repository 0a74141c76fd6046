import os
import stat

import pytest

from submodal._util.atomic import replacing


def write(path, text, then=None):
    with replacing(path) as temporary:
        temporary.write_text(text)
        if then:
            raise then


def test_a_new_file_follows_the_umask(tmp_path):
    write(tmp_path / "new.csv", "text")
    (tmp_path / "plain").touch()
    assert (tmp_path / "new.csv").read_text() == "text"
    assert (tmp_path / "new.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits and symbolic links")
def test_permissions_and_links_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write(link, "new")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("new", 0o640)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write(path, "half", then=KeyboardInterrupt)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_missing_folder_is_reported_under_the_users_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"out\.csv"):
        write(tmp_path / "missing" / "out.csv", "text")
