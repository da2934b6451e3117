"""Levers, and the weights that predict what pulling one does, against exact enumeration."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from peft import PeftModel
from transformers import AutoModelForCausalLM

from enumeration import Exact, reference_for, words
from gdc_core.rules.parsing import parse_rules
from gdc_core.training.directions import install_levers
from gdc_core.training.responses import fit_shape, log_ratios, trace
from gdc_models.adapters import RANK, AdaptedModel
from gdc_models.language_model import LanguageModel
from small_models import PIECES, piece_tokenizer, save_model, shaken


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "sliding", "recurrent"])
def test_the_predicted_effect_of_a_pull_is_exact_and_survives_merging(tmp_path, architecture):
    folder = save_model(tmp_path / "model", piece_tokenizer(), architecture)
    base = LanguageModel.load(folder)
    exact, adapter = Exact(reference_for(base, "a sea", 2), [words("salt")]), shaken(AdaptedModel.fresh(base, 0))
    before = exact.policy(adapter)
    [lever] = install_levers(adapter, exact.rules)
    assert (exact.policy(adapter) == before).all() and list(np.flatnonzero(lever.direction)) == [PIECES.index(" salt")]

    context = exact.reference.prompt.tokens
    traces = trace(adapter, [lever], context, exact.rows)
    shape = fit_shape(traces, lever, replace(exact.rules[0], share=0.5))
    predicted = before * np.exp([log_ratios(each, [lever], shape[None], np.array([[1.5]]))[0, 0] for each in traces])
    adapter.levers.pull(lever.index, (1.5 * shape).astype(np.float32))
    phi = np.array(exact.cells)[:, 0]
    assert exact.policy(adapter) == pytest.approx(predicted, abs=1e-4) and predicted @ phi > before @ phi

    adapter.save(tmp_path / "adapter")
    merged = PeftModel.from_pretrained(AutoModelForCausalLM.from_pretrained(folder), tmp_path / "adapter")
    logits = merged.merge_and_unload().eval()(input_ids=torch.tensor([context])).logits[0, -1]
    torch.testing.assert_close(logits, adapter.decoder.score(context, [(0,)])[0], atol=1e-3, rtol=1e-3)


def test_a_rule_finds_its_lever_again_and_ratios_come_first(real_writer):
    nouns = ["sea", "salt", "light", "house", "rain", "road", "door", "tree", "bird"]
    rules = parse_rules([*map(words, nouns), words("moon", share=0.5)])
    adapter = AdaptedModel.fresh(real_writer.base, 0)
    levers = {lever.rule: lever.index for lever in install_levers(adapter, rules)}
    assert len(levers) == RANK and len(nouns) in levers
    assert [(lever.rule, lever.index) for lever in install_levers(adapter, [rules[8], rules[2]])] == [(1, levers[2])]
