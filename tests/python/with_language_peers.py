"""The language metrics beside pretrained models and sacreBLEU's paired test."""

import math
import pickle

import pytest
import torch

import devmetrics as dm
from checks import library, near
from corpus import AWKWARD, english, garbled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_bert_score_is_its_authors():
    y = [*AWKWARD[:9], *english(30), *english(1, words=700)]
    y_pred = garbled(y, 0.3, 0)
    scorer = library("bert_score").BERTScorer(model_type="roberta-base")
    # bert-score asks encode() for a space before the first word, and transformers 5 ignores that.
    scorer._tokenizer = library("transformers").AutoTokenizer.from_pretrained(
        "roberta-base", add_prefix_space=True
    )
    expected = scorer.score(y_pred, y, batch_size=1)
    metric = dm.BERTScore(model="roberta-base", per_sample=True).update(y_pred[:20], y[:20])
    metric = pickle.loads(pickle.dumps(metric)).update(y_pred[20:], y[20:])
    assert near(torch.stack(expected, 1), 1e-5) == metric.samples().scores
    assert near([each.mean() for each in expected], 1e-5) == metric.compute()


def test_perplexity_is_distilgpt2s_own_loss_and_copies_no_logits():
    transformers = library("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained("distilgpt2", pad_token="<|endoftext|>")
    model = transformers.AutoModelForCausalLM.from_pretrained("distilgpt2", dtype=torch.bfloat16)
    tokens = tokenizer(english(6), padding=True, return_tensors="pt")
    labels = tokens.input_ids.masked_fill(tokens.attention_mask == 0, -100)
    with torch.no_grad():
        output = model(**tokens, labels=labels)
    assert output.logits.dtype == torch.bfloat16
    group = dm.MetricGroup(
        {
            "perplexity": dm.Perplexity(class_dim=-1),
            "loss": dm.LogLoss(logits=True, ignore_index=-100, class_dim=-1),
        }
    )
    with torch.profiler.profile(profile_memory=True, acc_events=True) as profile:
        group.update(output.logits[:, :-1], labels[:, 1:])
    assert max(event.cpu_memory_usage for event in profile.events()) < output.logits[0, 0].nbytes
    values = group.compute()
    assert near([output.loss] * 2, 1e-5) == [math.log(values["perplexity"]), values["loss"]]


@pytest.mark.parametrize("kind", ["SacreBLEU", "ChrF"])
def test_a_difference_leads_to_the_conclusions_of_sacrebleus_paired_test(kind):
    sacrebleu, y = library("sacrebleu"), english(600)
    shares = [0.3, 0.3, 0.3, 0.3, 0.305, 0.295, 0.34, 0.26, 0.36, 0.22, 0.5]
    systems = [garbled(y, share, seed) for seed, share in enumerate(shares)]
    peer = sacrebleu.BLEU() if kind == "SacreBLEU" else sacrebleu.CHRF()
    test = library("sacrebleu.significance").PairedTest(
        [(str(i), each) for i, each in enumerate(systems)], {"": peer}, [y], test_type="ar"
    )
    _, (_, *results) = test()[1].values()
    conclusions = []
    for system, result in zip(systems[1:], results, strict=True):
        gap = dm.Difference(getattr(dm, kind)()).update(system, systems[0], y).compute()
        print(kind, round(gap.value, 2), round(gap.p_value, 4), round(result.p_value, 4))
        assert (gap.p_value < 0.05) == (result.p_value < 0.05)
        conclusions.append(gap.p_value < 0.05)
    assert set(conclusions) == {True, False}
