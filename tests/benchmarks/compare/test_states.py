"""A game that shows its clients the wrong state, or too little of it, voids the run."""

from pathlib import Path

import pytest

from benchmarks.benchmark import BenchmarkError
from benchmarks.compare.arena import Settings
from benchmarks.compare.driver import driving
from benchmarks.compare.servers import Scene, Server, reynardConfig
from benchmarks.compare.workloads import WORKLOADS, Options
from benchmarks.server import runningServer

SCENES = {
    "state": Scene("moves", 4, 4),
    "arena100": Scene("arena", 4, 4, arena=Settings(side=4000, pellets=500, farPellets=0)),
}


@pytest.fixture
def runAltered(tmp_path, buildFolder):
    def run(workload, right, wrong, seconds=0.2):
        scene = SCENES[workload]
        source = Path(__file__).with_name(f"{scene.game}.py").read_text()
        assert right in source
        (tmp_path / f"{scene.game}.py").write_text(source.replace(right, wrong))
        with runningServer(reynardConfig(scene, tmp_path)) as running:
            server = Server("reynard", running.process.pid, running.port)
            with driving(server, scene, buildFolder) as driver:
                WORKLOADS[workload].measure(driver, server, scene, Options(seconds))

    return run


def test_patchesThatEndInTheWrongStateVoidTheRun(runAltered):
    with pytest.raises(BenchmarkError, match="wrong state"):
        runAltered("state", "= x, y", "= x, y + 1")


def test_membersWhoGetDifferentPatchesVoidTheRun(runAltered):
    with pytest.raises(BenchmarkError, match="got different patches"):
        runAltered("state", "Entities(self.state.players,", "Entities({user.key: self.state.players[user.key]},")


def test_aServerThatSendsTooFewPatchesVoidsTheRun(runAltered):
    with pytest.raises(BenchmarkError, match="patches a second"):
        runAltered("state", "tickRate = 20", "tickRate = 5", seconds=2)


@pytest.mark.parametrize(
    ("right", "wrong", "fault"),
    [
        pytest.param("radius=RADIUS", "radius=RADIUS / 3", "is missing", id="sees too little"),
        pytest.param("radius=RADIUS", "radius=RADIUS * 3", "is shown", id="sees too far"),
        pytest.param("precision=PRECISION", "precision=1", "}, not {", id="rounds too much"),
        pytest.param('"y", "size"]', '"y"]', "}, not {", id="lacks a field"),
        pytest.param('"pellets": self.state.pellets', '"pellets": {}', "does not exist", id="shows what has gone"),
    ],
)
def test_aWrongViewOfTheArenaVoidsTheRun(runAltered, right, wrong, fault):
    with pytest.raises(BenchmarkError, match=f"wrong state: .*{fault}"):
        runAltered("arena100", right, wrong)
