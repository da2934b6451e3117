"""Models small enough to enumerate, and one that follows a script."""

from itertools import count

import sentencepiece
import torch
import transformers as hf
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M"
# A fifth as many layers, for tests that wait on a model and do not judge its prose.
QUICK_MODEL = "distilbert/distilgpt2"
END = "<|endoftext|>"
PIECES = [END, "a", " sea", " salt", " light", "house", " A", "."]

_SHAPE = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}
CONFIGS = {
    "llama": lambda **o: hf.LlamaConfig(**_SHAPE, num_key_value_heads=2, **o),
    "gpt2": lambda **o: hf.GPT2Config(n_embd=16, n_layer=2, n_head=2, **o),
    "sliding": lambda **o: hf.MistralConfig(**_SHAPE, num_key_value_heads=2, sliding_window=3, **o),
    "alibi": lambda **o: hf.BloomConfig(hidden_size=16, n_layer=2, n_head=2, **o),
    "recurrent": lambda **o: hf.MambaConfig(hidden_size=16, num_hidden_layers=2, state_size=4, **o),
}


def _wrapped(tokenizer):
    # Padding is the end token, as in GPT-2.
    return hf.PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END, bos_token=END, pad_token=END)


def piece_tokenizer():
    tokenizer = Tokenizer(models.WordLevel(dict(zip(PIECES, count())), unk_token=END))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(r" sea| salt| light|house| A|[\s\S]"), "isolated")
    tokenizer.decoder = decoders.Fuse()
    return _wrapped(tokenizer)


def byte_tokenizer():
    alphabet = [END, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE(dict(zip(alphabet, count())), []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    return _wrapped(tokenizer)


def save_model(folder, tokenizer, architecture="llama", size=None, end=0):
    torch.manual_seed(0)
    ids = {"bos_token_id": end, "eos_token_id": end, "pad_token_id": None}
    config = CONFIGS[architecture](vocab_size=size or len(tokenizer), initializer_range=0.2, **ids)
    hf.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    if tokenizer:
        tokenizer.save_pretrained(folder)
    return str(folder)


def save_sentencepiece_model(folder):
    """A folder with a bare tokenizer.model, as older Llama models ship."""
    lines = ["She unlocked the door and went into the garden.", "The garden was dark, and the sea was loud."]
    with (folder / "tokenizer.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines * 20),
            model_writer=file,
            model_type="bpe",
            vocab_size=340,
            byte_fallback=True,
            minloglevel=2,
        )
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "LlamaTokenizer", "add_bos_token": true}')
    return save_model(folder, None, size=340, end=2)


class ScriptedDecoder:
    """Says one of its lines, each as likely as the others, and then the end token."""

    def __init__(self, vocabulary, lines):
        self.size = vocabulary.size
        self.end = min(vocabulary.end_tokens)
        self.lines = [
            tuple(token for part in line.split(END) for token in (*vocabulary.encode(part), self.end)) for line in lines
        ]
        self.calls = 0

    def read(self, context, checkpoint=None):
        self.context = context

    def next_logits(self, paths):
        self.calls += 1
        counts = torch.zeros(len(paths), self.size)
        for row, path in zip(counts, paths, strict=True):
            following = [line[len(path)] for line in self.lines if line[: len(path)] == path and line != path]
            for token in following or [self.end]:
                row[token] += 1
        return counts.log()


def shaken(adapter):
    torch.manual_seed(1)
    for parameter in adapter.parameters:
        parameter.data.normal_(std=0.1)
    return adapter
