"""A data folder that the server cannot have."""

import os

from durability.player import Player
from durability.tools import complaintOf, journalConfig, reynard
from support.programs import requireProgram


def test_a_second_server_on_the_same_folder_is_refused_and_the_first_plays_on(serve, tmp_path):
    arguments = journalConfig(tmp_path), "--data", tmp_path / "data"
    ada = Player(serve(*arguments)).logIn("Ada").sit()
    line = complaintOf(reynard("serve", *arguments, "--port", 0))
    assert "another server" in line.lower()
    assert str(tmp_path / "data") in line
    ada.call("move", number=1)


def test_a_folder_that_cannot_be_written_gets_one_line(tmp_path):
    data = tmp_path / "data"
    data.mkdir(mode=0o555)
    # Root ignores permissions unless it gives up that capability.
    prefix = [requireProgram("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    line = complaintOf(reynard("serve", journalConfig(tmp_path), "--data", data, "--port", 0, prefix=prefix))
    assert f"may not write to {data}" in line


def test_a_file_in_place_of_the_folder_gets_one_line(tmp_path):
    config = journalConfig(tmp_path)
    assert str(config) in complaintOf(reynard("serve", config, "--data", config, "--port", 0))
