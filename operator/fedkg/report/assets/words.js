// Everything that the page says, in English and in Chinese.
const WORDS = {
  otherLanguage: ["中文", "English"],
  suggestions: ["Suggestions", "建议"],
  federation: ["Federation", "联邦"],
  title: [
    (n) => `${n} ${n === "1" ? "link" : "links"} your graph may be missing`,
    (n) => `图谱可能缺少的 ${n} 条关联`,
  ],
  lead: [
    "The dashed arrow is the suggestion. The solid ones are links you already have that support it.",
    "虚线箭头是建议的关联，实线箭头是图谱中支持它的已有关联。",
  ],
  move: ["Move", "移动"],
  search: ["Search", "搜索"],
  searchNames: ["Search names", "搜索名称"],
  relation: ["Relation", "关系"],
  allRelations: ["All relations", "全部关系"],
  probability: ["Probability", "概率"],
  anyProbability: ["Any probability", "任意概率"],
  atLeast: [(share) => `${share} or more`, (share) => `${share} 及以上`],
  show: ["Show", "显示"],
  all: ["All", "全部"],
  undecided: ["To review", "待审"],
  accepted: ["Accepted", "已接受"],
  rejected: ["Rejected", "已拒绝"],
  accept: ["Accept", "接受"],
  reject: ["Reject", "拒绝"],
  evidence: ["Evidence", "依据"],
  namedLike: ["similar name", "名称相近"],
  noPath: [
    "No short path; inferred from the links around both.",
    "两者之间没有短路径，此建议依据各自周围的关联。",
  ],
  shown: [(n, all) => `Showing ${n} of ${all}`, (n, all) => `已显示 ${n} 条，共 ${all} 条`],
  nothing: ["No suggestion to show.", "没有可显示的建议。"],
  more: ["Show more", "显示更多"],
  tally: [(n, all) => `${n} of ${all} reviewed`, (n, all) => `已审 ${n} / ${all}`],
  open: ["Open", "打开"],
  save: ["Save decisions", "保存决定"],
  saved: [
    "Saved. Next: fedkg apply GRAPH --decisions decisions.json --out COPY",
    "已保存。下一步：fedkg apply GRAPH --decisions decisions.json --out COPY",
  ],
  opened: [(n) => `Decisions opened: ${n}`, (n) => `已载入 ${n} 条决定`],
  notDecisions: [
    "That is not a decisions file, or it comes from a newer fedkg.",
    "这不是决定文件，或来自更新版本的 fedkg。",
  ],
  federationOf: [(n) => `A federation of ${n} members`, (n) => `由 ${n} 个成员组成的联邦`],
  seenBy: [
    (member) => `As seen by ${member}. No graph left its owner.`,
    (member) => `${member} 的视图。图谱从未离开其所有者。`,
  ],
  members: ["Members", "成员"],
  rounds: ["Rounds", "轮数"],
  round: ["Round", "轮次"],
  updatesAccepted: ["Updates accepted", "通过的更新"],
  outcome: ["Outcome", "结果"],
  converged: ["Converged", "已收敛"],
  notConverged: ["Not converged", "未收敛"],
  convergence: ["Convergence", "收敛"],
  convergenceHelp: ["How far the shared model moved in each round.", "共享模型每轮的变化幅度。"],
  threshold: ["threshold", "阈值"],
  trust: ["Trust", "信任度"],
  trustHelp: ["Each member's trust score after each round.", "每轮结束后各成员的信任度。"],
  otherMembers: ["other members", "其他成员"],
  verdicts: ["Verdicts", "裁定"],
  verdictsHelp: ["What the committee made of each update.", "委员会对每次更新的裁定。"],
  onCommittee: ["On the committee", "担任委员"],
  gain: ["Alone against joined", "单独训练与联合训练"],
  gainHelp: [
    "How high held-out links rank (MRR; 1 is best).",
    "留出关联的排名质量（MRR，1 为最佳）。",
  ],
  link_mrr: ["Which link is missing?", "缺少哪条关联？"],
  relation_mrr: ["Which relation is it?", "是哪种关系？"],
  alone: ["Alone", "单独"],
  joined: ["Joined", "联合"],
};

let chinese = navigator.language.startsWith("zh");

function say(key, ...values) {
  const word = WORDS[key][Number(chinese)];
  const texts = values.map((value) => value.toLocaleString("en"));
  return typeof word === "function" ? word(...texts) : word;
}

const percent = (share) => `${Math.round(share * 100)}%`;
