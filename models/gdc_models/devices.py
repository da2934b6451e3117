"""Which processor runs the model, at what precision, and which model suits it."""

import os

import psutil
import torch

from gdc_models.catalogue import CPU_MODEL, GPU_MODEL

# The app and the trainer each hold a copy of the model.
GPU_MODEL_BYTES = 15 * 2**30


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))  # Set by `accelerate launch`.
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False):
        return torch.bfloat16
    return torch.float32


def default_model() -> str:
    if chosen := os.environ.get("GDC_WRITER_MODEL"):
        return chosen
    roomy = torch.cuda.is_available() and torch.cuda.get_device_properties(0).total_memory >= GPU_MODEL_BYTES
    return GPU_MODEL if roomy else CPU_MODEL


def describe_hardware() -> dict[str, str]:
    device, memory = best_device(), psutil.virtual_memory()
    detail = torch.cuda.get_device_name() if device.type == "cuda" else f"{torch.get_num_threads()} threads"
    return {
        "Device": f"{device.type} ({detail}), torch {torch.__version__}",
        "Memory": f"{memory.available / 1e9:.1f} GB free of {memory.total / 1e9:.1f} GB",
    }
