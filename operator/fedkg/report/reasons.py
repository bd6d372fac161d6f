"""The ledger's reasons in Chinese. The ledger holds English sentences, which are matched to templates."""

import re
from functools import cache
from string import Formatter

CHINESE = {
    # Verdicts
    "Scored {score}, where 0 or more passes; {against} of {scorers} scorers were against it.": (
        "得分 {score}（不低于 0 即通过）；{scorers} 名评分者中有 {against} 名反对。"
    ),
    "Fewer than half of the committee cast a ballot that counts.": "投出有效选票的委员不足半数。",
    " (found by {count} of {scorers} scorers).": "（{scorers} 名评分者中有 {count} 名发现）。",
    " (found by {count}).": "（{count} 名评分者发现）。",
    "The file could not be fetched from its owner's store": "无法从其所有者的存储中取得文件",
    "The file is not of the stated size, or is too large for this model": (
        "文件大小与声明不符，或对此模型而言过大"
    ),
    "The file does not have the stated SHA-256": "文件的摘要与声明不符",
    "The file is not a safetensors file of weights": "该文件不是合法的权重文件",
    "The tensors do not have the agreed names, shapes and type": "张量的名称、形状或类型与约定不符",
    "The weights hold NaN, infinite or absurdly large values": "权重含有非数、无穷大或异常大的值",
    "The update is not of the stated length": "更新的幅度与声明不符",
    "It raises the loss far more than the round's typical update does": (
        "它使损失上升的幅度远超本轮的一般更新"
    ),
    "The opposite step would do better": "反方向的更新效果更好",
    "It points against the other updates": "它的方向与其他更新相反",
    "Nearly all of its weights lie to one side of the other updates'": "它的权重几乎全部偏向其他更新的同一侧",
    "It looks like training run backwards: most weights grow, where training shrinks most": (
        "它像是反向训练的结果：多数权重变大，而正常训练会使多数权重变小"
    ),
    "One path makes it name one relation, whatever else the graph says": (
        "只要出现某条路径，它就不顾图谱的其余内容而给出同一种关系"
    ),
    "It moves weights that the other updates leave nearly alone": "它改动了其他更新几乎不动的权重",
    "It shows no sign of training": "它没有训练过的迹象",
    "It nearly equals another update, and they share one weight": "它与另一个更新几乎相同，两者合计一份权重",
    # Incidents
    "Committed to scores and did not reveal them in time.": "提交了评分承诺，却未按时公开评分。",
    "Revealed scores other than those it committed to.": "公开的评分与先前的承诺不符。",
    "Did not judge and copy exactly the other members' updates.": "评判和备份的更新与其他成员提交的不一致。",
    "If its scores were true, {count} members would be hostile.": (
        "若其评分属实，则有 {count} 个成员怀有恶意。"
    ),
    "Its scores lay {distance} from the medians, where {usual} was usual.": (
        "其评分偏离中位数 {distance}，而通常只有 {usual}。"
    ),
    "Its aggregate differs from that of {count} others.": "其聚合结果与另外 {count} 个成员的不同。",
    "Missed the deadline of the {phase} phase.": "错过了{phase}阶段的截止时间。",
    "{count} members were distrusted, a majority, so all trust starts afresh.": (
        "有 {count} 个成员不受信任，已过半数，因此所有成员的信任度重新计算。"
    ),
    "Trust fell to {trust}": "信任度降至 {trust}",
    " after {count} spoilt ballots in a row": "（此前连续 {count} 次选票无效）",
    ": suspended through round {round}. It comes back at {trust}.": (
        "：暂停资格至第 {round} 轮结束，恢复时信任度为 {trust}。"
    ),
}
_PHASES = {"train": "训练", "score": "评分", "reveal": "公开", "aggregate": "聚合", "recount": "复核"}
_FIELD = r"[-\w]+(?:\.\d+)?"


def in_both_languages(reason: str) -> tuple[str, str]:
    """A sentence that has no template stays in English, so that nothing is hidden."""
    chinese = reason
    for pattern, template in _patterns():
        for found in pattern.finditer(chinese):
            fields = {name: _PHASES.get(value, value) for name, value in found.groupdict().items()}
            chinese = chinese.replace(found[0], template.format(**fields))
    return reason, chinese.replace("。 ", "。")


@cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The longest first, because one template can be part of another."""

    def pattern(template: str) -> str:
        parts = Formatter().parse(template)
        return "".join(
            re.escape(text) + (f"(?P<{name}>{_FIELD})" if name else "") for text, name, *_ in parts
        )

    return [(re.compile(pattern(each)), CHINESE[each]) for each in sorted(CHINESE, key=len, reverse=True)]
