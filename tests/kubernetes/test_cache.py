"""What is particular to a cache that travels as archives."""

from tests.kubernetes.images import PYTHON
from tests.sandbox.rig import setup


def test_an_entry_is_for_one_image_and_brings_the_interpreter_that_it_links_to(rig):
    install = """
        mkdir -p env "$UV_PYTHON_INSTALL_DIR/3.12"; echo fetched > "$UV_PYTHON_INSTALL_DIR/3.12/python"
        ln -s "$UV_PYTHON_INSTALL_DIR/3.12/python" env/python
    """
    results = [rig.run("cat env/python", setup=(setup(install, "env"),), image=each) for each in (None, None, PYTHON)]
    assert [(len(each.setup), each.commands[0].output) for each in results] == [(n, b"fetched\n") for n in (1, 0, 1)]


def test_what_is_too_large_or_no_real_folder_is_used_and_not_kept(make_rig, tmp_path):
    steps = (setup("mkdir large; head -c 2000000 /dev/zero > large/file", "large"), setup("ln -s /etc link", "link"))
    assert make_rig(disk_bytes=4 << 20).output("wc -c < large/file", setup=steps) == "2000000"
    assert list((tmp_path / "cache").glob("scopes/*/setup/*")) == []
