"""Text is recognised and used, whether or not its script puts spaces between words."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from sample_tables import read_frame
from tuneworth.data.column_types.texts import TOKEN_PATTERN, is_free_text
from tuneworth.decisions.train.features import RIDGE, WORDS

# Neutral words, then a word of praise and a complaint.
LANGUAGES = {
    "Chinese": "今天 酒店 房间 早餐 我们 服务 位置 价格 干净 吵闹",
    "Japanese": "今日は ホテルの 部屋が 朝食も 私たち サービス 場所 値段は きれい うるさい",
    "Thai": "วันนี้ โรงแรม ห้องพัก อาหารเช้า พวกเรา บริการ ทำเล ราคา สะอาด เสียงดัง",
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_reviews_without_spaces_are_text_that_predicts_the_target(tmp_path, language):
    rng, (*neutral, good, bad) = np.random.default_rng(0), LANGUAGES[language].split()
    y = rng.integers(0, 2, 200)
    reviews = [
        "".join(rng.permutation([*rng.choice(neutral, 6), [bad, good][label]])) for label in y
    ]
    dataset, _ = read_frame(pd.DataFrame({"review": reviews, "Churned": y}), tmp_path)
    assert dataset.columns[0].kind == "text"
    words = WORDS.build()
    ridge = RIDGE.build().fit(words.fit_transform(reviews[:100]), y[:100])
    assert roc_auc_score(y[100:], ridge.predict(words.transform(reviews[100:]))) > 0.95


def test_short_chinese_names_are_not_text():
    names = [family + a + b for family in "王李张刘陈" for a in "小文建志" for b in "明华平强"]
    assert not is_free_text(pd.Series(names))


def test_tokens_are_whole_words_where_there_are_spaces():
    text = "It's a 2nd-rate café_bar, очень плохо! 정말 좋아요 बहुत अच्छा"
    assert re.findall(TOKEN_PATTERN, text) == re.findall(r"\w+", text)
    assert re.findall(TOKEN_PATTERN, "wifi很好。ที่ดี") == ["wifi", "很", "好", "ที่", "ดี"]
