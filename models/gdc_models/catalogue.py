"""The language models that the picker lists. Any other can be named."""

from dataclasses import dataclass

CPU_MODEL = "HuggingFaceTB/SmolLM2-360M"
GPU_MODEL = "HuggingFaceTB/SmolLM2-1.7B"


@dataclass(frozen=True)
class Listed:
    name: str
    download_gigabytes: float
    memory_gigabytes: float
    licence: str
    languages: tuple[str, ...]
    # For six sentences on two CPU cores, from benchmarks/models.py. Where not tried, going by the model's size.
    seconds: float
    is_tried: bool = True


CATALOGUE = (
    Listed("HuggingFaceTB/SmolLM2-135M", 0.3, 1.3, "Apache-2.0", ("en",), 0.8),
    Listed(CPU_MODEL, 0.7, 2.4, "Apache-2.0", ("en",), 1.3),
    Listed(GPU_MODEL, 3.4, 8.5, "Apache-2.0", ("en",), 4.4),
    Listed("openai-community/gpt2", 0.5, 1.6, "MIT", ("en",), 1.1),
    Listed("llm-jp/llm-jp-3-440m", 0.9, 3, "Apache-2.0", ("ja", "en"), 2, is_tried=False),
    Listed("llm-jp/llm-jp-3-1.8b", 3.7, 12, "Apache-2.0", ("ja", "en"), 6, is_tried=False),
)
