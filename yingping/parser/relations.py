"""Names of the relations in HIT's semantic dependency scheme, in Chinese and English."""

_TABLE = """
Root 根节点 root | Agt 施事 agent | Exp 当事 experiencer | Aft 感事 affection | Poss 领事 possessor
Pat 受事 patient | Cont 客事 content | Prod 成事 product | Orig 源事 origin | Datv 涉事 dative
Comp 比较 comparison | Belg 属事 belongings | Clas 类事 classification | Accd 依据 according to
Reas 缘故 reason | Int 意图 intention | Cons 结局 consequence | Mann 方式 manner | Tool 工具 tool
Matl 材料 material | Time 时间 time | Tini 时间起点 start time | Tfin 时间终点 end time
TDur 时段 duration | Trang 时距 time range | Loc 空间 location | Lini 原处所 initial location
Lfin 终处所 final location | Lthru 通过处所 location passed | Dir 趋向 direction
Stat 状态 state | Sini 起始状态 initial state | Sfin 终止状态 final state | Sproc 历程 process
Sco 范围 scope | Quan 数量 quantity | Qp 数量短语 quantity phrase | Freq 频率 frequency
Seq 顺序 sequence | Nini 起始量 initial amount | Nfin 终止量 final amount | Nvar 变化量 change
Desc 描写 description | Host 宿主 host | Nmod 名字修饰 name modifier | Tmod 时间修饰 time modifier
Feat 修饰 feature | Link 系事 link | Meas 度量 measure
eCoo 并列 coordination | eSelt 选择 selection | eEqu 等同 equivalence | ePrec 先行 precedent
eSucc 顺承 succession | eProg 递进 progression | eAdvt 转折 contrast | eCau 原因 cause
eResu 结果 result | eInf 推论 inference | eCond 条件 condition | eSupp 假设 supposition
eConc 让步 concession | eMetd 手段 method | ePurp 目的 purpose | eAban 割舍 abandonment
ePref 选取 preference | eSum 总括 summary | eRect 分叙 recount
mConj 连词标记 conjunction | mAux 的字标记 auxiliary | mPrep 介词标记 preposition
mTone 语气标记 tone | mTime 时间标记 time marker | mRang 范围标记 range marker
mDegr 程度标记 degree
mFreq 频率标记 frequency marker | mDir 趋向标记 direction marker | mPars 插入语标记 parenthesis
mNeg 否定标记 negation | mMod 情态标记 modal | mPunc 标点标记 punctuation
mRept 重复标记 repetition | mMaj 多数标记 plural | mVain 实词虚化标记 emptied word
mSepa 离合标记 separation
mQuaf 数量词缀标记 quantity affix | mRela 关系标记 relation marker | mDepd 依附标记 dependent marker
"""
_ENTRIES = [entry.split(maxsplit=2) for entry in _TABLE.strip().replace("\n", "|").split("|")]
# LTP writes the same tags in capitals.
_NAMES = {tag.lower(): (chinese, english.strip()) for tag, chinese, english in _ENTRIES}
_TAGS = {tag.lower(): tag for tag, _, _ in _ENTRIES}
_PREFIXES = {"r": ("反", "reverse "), "d": ("嵌套", "nested ")}


def relation_names(tag: str) -> tuple[str, str]:
    """(Chinese, English). A tag outside the scheme is its own name."""
    prefix, base = _split(tag)
    if base not in _NAMES:
        return tag, tag
    chinese, english = _PREFIXES.get(prefix, ("", ""))
    return chinese + _NAMES[base][0], english + _NAMES[base][1]


def standard_tag(tag: str) -> str:
    """The treebank's spelling of a tag: rEXP is rExp."""
    prefix, base = _split(tag)
    return prefix + _TAGS[base] if base in _TAGS else tag


def _split(tag: str) -> tuple[str, str]:
    if tag.lower() not in _NAMES and tag[:1] in _PREFIXES:
        return tag[0], tag[1:].lower()
    return "", tag.lower()
