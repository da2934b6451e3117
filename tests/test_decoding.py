"""The probabilities that we record are the stock model's, however they were computed."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from enumeration import every_row, reference_for
from gdc_core import Stopped
from gdc_core.sampling.endings import Length
from gdc_core.sampling.rollout import free_samples
from gdc_models.adapters import AdaptedModel
from gdc_models.language_model import LanguageModel
from gdc_models.lean import LeanLayer
from gdc_models.linear import PrepackedLinear, prepack_linear_layers
from small_models import CONFIGS, REAL_MODEL, piece_tokenizer, save_model, shaken

LONG_DRAFT = "a" + " sea salt light." * 80


def stock_log_probability(module, context, path):
    with torch.no_grad():
        log_probs = module(input_ids=torch.tensor([[*context, *path]])).logits[0].log_softmax(-1)
    return float(log_probs[len(context) - 1 : -1][range(len(path)), path].sum())


def scored(model, context, paths):
    log_probs = model.decoder.score(context, paths).detach().log_softmax(-1)
    chosen = log_probs[range(len(log_probs)), [token for path in paths for token in path]]
    return [float(part.sum()) for part in chosen.split([len(path) for path in paths])]


@pytest.mark.parametrize("length", [Length(3), Length("sentence", horizon=4)])
@pytest.mark.parametrize("options", [{}, {"temperature": 0.7, "min_p": 0.3}])
@pytest.mark.parametrize("text", ["", "a sea", "a sea "])
def test_all_continuations_sum_to_one(tiny, text, length, options):
    rows = every_row(reference_for(tiny, text, length, **options))
    assert np.exp([row.log_a for row in rows]).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("with_adapter", [False, True])
@pytest.mark.parametrize("architecture", CONFIGS)
def test_recorded_log_probability_equals_rescoring(tmp_path, architecture, with_adapter):
    folder = save_model(tmp_path / "model", piece_tokenizer(), architecture)
    model, stock = LanguageModel.load(folder), AutoModelForCausalLM.from_pretrained(folder)
    assert model.packed == (architecture in ("llama", "gpt2"))
    if with_adapter:
        model = shaken(AdaptedModel.fresh(model, 0))
        model.save(tmp_path / "adapter")
        stock = PeftModel.from_pretrained(stock, tmp_path / "adapter")
    # The later drafts reuse, extend and cut back the cache that the first one left.
    for text in (LONG_DRAFT, LONG_DRAFT + " A sea", LONG_DRAFT[:600], "a"):
        reference = reference_for(model, text, 6)
        rows = free_samples(reference, 8, np.random.default_rng(0))
        context, paths = reference.prompt.tokens, [row.tokens for row in rows]
        expected = pytest.approx([stock_log_probability(stock, context, path) for path in paths], abs=1e-3)
        assert [row.log_a for row in rows] == expected
        assert [row.log_q for row in rows] == expected
        assert list(reference.log_probabilities(paths)) == expected
        assert scored(model, context, paths) == expected


def test_real_model_stays_within_a_thousandth_of_a_nat_a_token(real_writer):
    stock = AutoModelForCausalLM.from_pretrained(REAL_MODEL, dtype=torch.float32)
    reference = reference_for(real_writer.base, "The tide went out, and the boats lay on the mud. " * 14, 24)
    for row in free_samples(reference, 4, np.random.default_rng(0)):
        expected = stock_log_probability(stock, reference.prompt.tokens, row.tokens)
        assert row.log_a == pytest.approx(expected, abs=1e-3 * len(row.tokens))


def test_only_the_new_end_of_a_draft_is_read_again_and_history_changes_no_bit(tiny, tiny_folder):
    fed = []
    tiny.network.module.register_forward_pre_hook(
        lambda module, args, inputs: fed.append(inputs["input_ids"].numel()), with_kwargs=True
    )
    first, longer = tiny.vocabulary.encode(LONG_DRAFT), tiny.vocabulary.encode(LONG_DRAFT + " A sea")
    tiny.decoder.read(first)
    tiny.decoder.read(first)
    assert sum(fed) == len(first)
    tiny.decoder.read(longer)
    assert sum(fed) - len(first) == len(longer) % 128
    cold = LanguageModel.load(tiny_folder).decoder
    cold.read(longer)
    assert torch.equal(tiny.decoder.next_logits([(), (2, 3)]), cold.next_logits([(), (2, 3)]))


def test_a_read_that_was_stopped_leaves_a_usable_cache(tiny):
    context, calls = tiny.vocabulary.encode(LONG_DRAFT), iter([None])

    def stop_after_one_chunk():
        if next(calls, "stop"):
            raise Stopped

    with pytest.raises(Stopped):
        tiny.decoder.read(context, stop_after_one_chunk)
    tiny.decoder.read(context)
    assert torch.allclose(tiny.decoder.next_logits([()]), tiny.decoder.score(context, [(0,)]), atol=1e-4)


def test_adapters_leave_the_base_alone_and_reload_as_saved(tmp_path):
    base = LanguageModel.load(save_model(tmp_path / "model", piece_tokenizer(), "gpt2"))  # It has dropout.
    reference, paths = reference_for(base), [(2, 3, 4), (5, 0)]

    def scores(model):
        model.decoder.forget()
        return list(replace(reference, model=model).log_probabilities(paths))

    before = scores(base)
    adapter = AdaptedModel.fresh(base, 0)
    assert scores(adapter) == before
    assert scores(shaken(adapter)) == scores(adapter) != before
    assert scores(base) == before
    adapter.save(tmp_path / "adapter")
    assert scores(AdaptedModel.open(base, tmp_path / "adapter")) == scores(adapter)


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_gradients_through_prepacked_layers_equal_the_stock_ones(tmp_path, architecture):
    folder = save_model(tmp_path / "model", piece_tokenizer(), architecture)
    adapter = shaken(AdaptedModel.fresh(LanguageModel.load(folder), 0))
    adapter.save(tmp_path / "adapter")
    stock = PeftModel.from_pretrained(
        AutoModelForCausalLM.from_pretrained(folder), tmp_path / "adapter", is_trainable=True
    )
    stock.eval()(input_ids=torch.tensor([[1, 2, 3, 4]])).logits[0, 1:].square().sum().backward()
    adapter.decoder.score((1, 2), [(3, 4, 5)]).square().sum().backward()
    # The levers' directions are not trained.
    theirs = [each for name, each in stock.named_parameters() if each.requires_grad and "lm_head.lora_B" not in name]
    for mine, expected in zip(adapter.parameters, theirs, strict=True):
        torch.testing.assert_close(mine.grad, expected.grad, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("reads_a_weight", [False, True])
def test_original_weights_are_freed_unless_the_module_reads_them(reads_a_weight):
    module = torch.nn.Sequential(torch.nn.Linear(8, 4)).requires_grad_(False)
    module.device, inputs = torch.device("cpu"), torch.randn(3, 8)
    weight, expected = module[0].weight.clone(), module(inputs)
    put_back = prepack_linear_layers(module)
    if reads_a_weight:
        put_back()
    assert torch.allclose(module(inputs), expected, atol=1e-6)
    is_packed = isinstance(module[0].forward, PrepackedLinear)
    assert torch.equal(module[0].weight, weight) == (reads_a_weight or not is_packed)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("architecture", ["llama", "gpt2", "recurrent"])
def test_weights_stored_at_half_width_give_float32_results_and_gradients(tmp_path, architecture, dtype):
    folder = save_model(tmp_path, piece_tokenizer(), architecture)
    AutoModelForCausalLM.from_pretrained(folder).to(dtype).save_pretrained(folder := tmp_path / "half")
    piece_tokenizer().save_pretrained(folder)
    model, stock = LanguageModel.load(str(folder)), AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    assert any(type(part) is LeanLayer for part in model.network.module.modules()) == (architecture == "llama")
    gradients = []
    for module, logits in (
        (model.network.module, lambda: model.decoder.score((1, 2), [(3, 4, 5)])),
        (stock, lambda: stock(input_ids=torch.tensor([[1, 2, 3, 4]])).logits[0, 1:]),
    ):
        shift = torch.zeros(16, requires_grad=True)
        module.get_input_embeddings().register_forward_hook(lambda _, __, states, shift=shift: states + shift)
        (loss := logits().log_softmax(-1)[:, 3].sum()).backward()
        gradients.append(torch.cat([loss[None].detach(), shift.grad]))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-3)
