import subprocess
import sys
import sysconfig
import venv
import zipfile

from benchmarks.harness import ROOT, Server
from tests.browser.actions import train


def test_the_wheel_gives_a_command_that_runs_from_any_folder(visit, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"mlp_playground"}

    # A new environment that borrows this one's libraries, so that nothing is downloaded.
    home = tmp_path / "environment"
    venv.create(home)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    scripts = home / paths["scripts"]
    install = ["pip", "--python", scripts / "python", "install", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", *install], check=True, capture_output=True)
    (home / paths["purelib"] / "borrowed.pth").write_text(sysconfig.get_path("purelib"))

    with Server(tmp_path, [str(scripts / "mlp-playground")], cwd=tmp_path) as server:
        train(visit("mnist_trainer?epochs=1", at=server))
        listening = {c.laddr.ip for c in server.process.net_connections() if c.status == "LISTEN"}
        assert listening <= {"127.0.0.1", "::1"}
