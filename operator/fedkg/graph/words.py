"""What the names of columns and attributes say. Each pattern matches a whole name, as `key_of` gives it.

Values decide which column is the id and which hold links. Words break ties, and give what values cannot:
a relation's name and direction.
"""

import re
from collections.abc import Sequence

from fedkg.graph.text import fold

ITEM = (
    "(course|concept|topic|skill|standard|competency|lesson|module|unit|item|node|entity|(knowledge)?point"
    "|class|subject|exercise|课程|课|知识点|概念|技能|节点|结点|实体|課程|知識點)"
)
ID_ENDING = "(ids?|identifier|codes?|编号|代码|编码|号|編號|代碼)"
NAME_ENDING = "(names?|titles?|名称|名|标题|名稱)"
ID = (":id", "id", f"{ITEM}?{ID_ENDING}", f"index|no|序号|{ITEM}?(number|num|no)")
LABEL = (
    f"{ITEM}?{NAME_ENDING}",
    "label|shortname|preflabel|(long|full)(name|title)",
    f"{ITEM}|(competency|abbreviated|full)(text|statement)",
)
FACTS = {
    "description": (
        f"({ITEM}|short|long|brief)?(description|desc?|descr|definition|summary|描述|说明|简介|定义|释义)",
        f"{ITEM}?(content|abstract|overview|内容)|fullstatement|(learning|teaching)?objectives?|教学目标",
    ),
    "type": (f":label|labels|({ITEM}|object|cfitem)?(type|kind|类型)", f"{ITEM}?(category|分类|类别)"),
    "level": (
        "grades?(level|band)?|education(al)?level|ages?(range|group)?|(适用)?年级",
        f"({ITEM}|study|school|academic)?(level|year)|yearlevel|yearofstudy|(key)?stage|学段|学年",
        "(recommended|suggested|year(and)?)?(term|semester|quarter)|(开课|建议修读|修读|开设)?学期",
    ),
}

REQUISITE = (
    r"(?:course|has|hard|enforced|required|raw)?(strict)?(pre|co|(?=requisite))-?req(?:uisite|uisito)?s?"
    r"(?:course|subject|module|concept|topic|skill)?s?(?:id|code|name|title|text|list|string|raw)?s?"
    r"(number|count)?\d*(?:/.*)?"
)
BEFORE = ".*(requisit|prereq|requires|先修|先决|先导|先行|前置|前驱|前序|预修|前导|预备|先備).*"
LINK = (
    f"{BEFORE}|.*(coreq|depend|parent|child|related|broader|narrower|partof|buildson|leadsto|precede|follows"
    "|successor|predecessor|seealso|后继|后续|后置|依赖|父|上级|下级|相关|关联|包含|属于).*"
    "|assesses|uses"
    f"|(pre|post|next|previous){ITEM}?s?(ids?)?"
)
ABOUT_LINKS = "numberof.*|.*(count|notes?|type|level|grade|数量|个数|说明|类型|度)"
OTHER_KIND = "(question|exercise|chapter)s?|题目|习题|试题|章节"

_THING = "(entity|node|concept|point|item|topic|skill|course|object|实体|节点|结点|知识点|概念)"
PARENT = "parent|父|上级"
ENDS = tuple(
    (f"({head}){_THING}?", f"({tail}){_THING}?")
    for head, tail in (
        (":start", ":end"),
        ("head|头", "tail|尾"),
        ("subject|subj|主语|主体", "object|obj|宾语|客体"),
        ("source|src|origin|源|起点|起始|开始", "target|dst|dest|destination|目标|终点|终止|结束"),
        ("from", "to"),
        ("start", "end"),
        (f"{_THING}[1a一]", f"{_THING}[2b二]"),
        ("h", "t"),
        ("s", "o"),
        ("child|子|下级", PARENT),
        ("prerequisite|prereq", "dependent|successor"),
    )
)
SURELY_RELATION = "(typeof|kindof)?(relation(ship)?|predicate)(type|name)?|关系(类型|名称)?"
RELATION = (
    ":type",
    SURELY_RELATION,
    "(typeof|kindof)?(relation|relationship|rel|edge|link|association)s?(type|kind|name|label)?",
    "(关系|关联|边)(类型|名称|名)?|谓语|谓词",
    "type|类型|interaction|property|r|p",
    "label",
)
FLAG = (
    "|label|y|class|value|weight|result|annotation|(ground)?truth|gold|exists?|标签|标注"
    "|(is|has|是否)?(a|有)?(prereq(uisite)?|link(ed)?|edge|relat(ed|ion)|dependen(t|cy)|先修|前置)(关系|of)?"
)
DETAIL = "|id|weight|score|confidence|strength|notes?|comments?|description|reason|权重|备注|说明|序号|编号"

_ORDINAL = r"[1-9一二三四五六七八九]"
NUMBERED_TIER = (
    rf"第?{_ORDINAL}[级层級].*|(level|lv|l|tier|层级|{ITEM}(level)?|category){_ORDINAL}(name|title|{ITEM})?"
)
TIER = (
    "(sub){0,2}(subject|course|area|domain|strand|cluster|theme|module|unit|chapter|section|topic|lesson"
    "|indicator|exercise|concept|skill|standard|category|knowledgepoint)(name|title)?"
    "|(学科|课程|领域|模块|篇|单元|章|节|章节|小节|主题|子?知识点|知识单元|知识领域|考点)(名称)?"
)

_KNOWN = re.compile(
    "|".join(
        [*ID, *LABEL, LINK, *RELATION, NUMBERED_TIER, TIER, ":(start|end)id"]
        + [pattern for patterns in FACTS.values() for pattern in patterns]
        + [f"({end})({ID_ENDING}|{NAME_ENDING})?" for pair in ENDS for end in pair]
    )
)
_LONGEST = 40


def key_of(name: str) -> str:
    """A name without its case, spacing, namespace or a remark in brackets."""
    return re.sub(r"\(.*\)$|[#*.@?]|:$|^[a-z]+:(?=[a-z])", "", fold(name[:200]))


def is_known(key: str) -> bool:
    return len(key) <= _LONGEST and bool(_KNOWN.fullmatch(key))


def matching(keys: Sequence[str], *patterns: str) -> list[int]:
    """The places of the keys that match, those of the first pattern first."""
    found = (at for pattern in patterns for at, key in enumerate(keys) if re.fullmatch(pattern, key))
    return list(dict.fromkeys(found))
