"""Finding, downloading and refusing models."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest
import torch

from enumeration import words
from gdc_core import GdcError, Writer
from gdc_models.download import model_folder
from small_models import QUICK_MODEL

SMALL_DOWNLOAD = "sentence-transformers/all-MiniLM-L6-v2"


def python(code, **environment):
    result = subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture
def copy(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder, tmp_path / "copy")


def test_the_first_download_reports_its_size_and_progress(tmp_path):
    code = f"""
from gdc_models.download import model_folder
folder = model_folder({SMALL_DOWNLOAD!r}, lambda download: print(download.done_bytes, download.total_bytes))
print(sum(file.stat().st_size for file in folder.iterdir()))"""
    *reports, size = python(code, HF_HUB_CACHE=str(tmp_path)).splitlines()
    assert len(reports) > 3 and (reports[0], reports[-1]) == (f"0 {size}", f"{size} {size}")


def test_a_model_on_disk_suggests_and_trains_without_a_request(tmp_path):
    model_folder(QUICK_MODEL)
    code = f"""
from gdc_core import Writer
Writer({QUICK_MODEL!r}).train("It rained.", {[words("sea")]}, {str(tmp_path)!r}, max_samples=2, length=2)
print(len(Writer({QUICK_MODEL!r}, {str(tmp_path)!r}).suggest("It rained.", n=2).candidates))"""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.setblocking(False)
        endpoint = f"http://127.0.0.1:{hub.getsockname()[1]}"
        assert python(code, HF_ENDPOINT=endpoint, HF_HUB_ETAG_TIMEOUT="1") == "2\n"
        with pytest.raises(BlockingIOError):
            hub.accept()
    assert json.loads((tmp_path / "adapter_config.json").read_text())["base_model_name_or_path"] == QUICK_MODEL


def test_an_unknown_hub_name_is_named():
    with pytest.raises(GdcError, match="“HuggingFaceTB/SmolLM2-135N”"):
        Writer("HuggingFaceTB/SmolLM2-135N")


def test_pickled_weights_are_refused(copy):
    (copy / "model.safetensors").unlink()
    torch.save({}, copy / "pytorch_model.bin")
    with pytest.raises(GdcError, match="safetensors"):
        Writer(copy)


def test_a_models_own_code_never_runs(copy, tmp_path):
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    auto_map = {"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}
    (copy / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": auto_map}))
    with pytest.raises(GdcError, match="could not be loaded"):
        Writer(copy)
    assert not (tmp_path / "ran").exists()


def test_cut_off_weights_are_named(copy):
    os.truncate(copy / "model.safetensors", 2000)
    with pytest.raises(GdcError, match=r"model\.safetensors is damaged or cut short"):
        Writer(copy)


def test_an_adapter_for_another_model_is_refused(tiny_writer, real_writer, tmp_path):
    tiny_writer.train("a", [words("sea")], tmp_path, max_samples=2, length=2)
    with pytest.raises(GdcError, match="not made for"):
        real_writer.use_adapter(tmp_path)
    assert real_writer.adapter is None
