"""Catalogues, outlines and pairs, chosen by what their columns hold."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fedkg.errors import InputError
from fedkg.graph.core import Item
from fedkg.graph.options import ReadOptions
from fedkg.graph.read import read_graph
from fedkg.graph.tables.catalogue import Catalogue
from tests.graph.helpers import delimited, fedkg, links, quick, write, write_workbook

CODES = [
    "CS 101",
    "CS 102",
    "CS 102L",
    "MATH 20",
    "MATH 21",
    "OR 21",
    "B CHEM 152",
    "CHEM 152",
    "Ma 5/105 abc",
]


def pairs(tmp_path, text, name="graph.csv", **options):
    return {f"{head}>{tail}" for head, _, tail in links(write(tmp_path, name, text), ReadOptions(**options))}


@pytest.mark.parametrize(
    ("cell", "named"),
    [
        ("None.", []),
        ("No prerequisites for this course", []),
        ("Junior standing, a GPA of 3.0 and 60 credits; SAT 600", []),
        ("CS 101 or (MATH 20 and 21), or consent of instructor", ["CS 101", "MATH 20", "MATH 21"]),
        ("MATH 20 or 21", ["MATH 20", "MATH 21"]),
        ("A grade of C- or better in cs101 and CS-102L.", ["CS 101", "CS 102L"]),
        ("Undergraduate level CS 101 Minimum Grade of C and PHYS 210", ["CS 101", "PHYS 210"]),
        ("CS 101 (Programming) & 102", ["CS 101", "CS 102"]),
        ("CS/MATH 20", ["MATH 20"]),
        ("B CHEM 152, T CHEM 152", ["B CHEM 152", "T CHEM 152"]),
        ("Ma 5 a", ["Ma 5/105 abc"]),
        ("CS 101 and 30 credit hours", ["CS 101"]),
        ("CS\xa0101. Not open to students with credit in CS 102.", ["CS 101"]),
        ("Prerequisite: CS 101. Corequisite: MATH 20. Antirequisite: CS 102.", ["CS 101"]),
        ("[['CS 101', 'CS 102'], ['MATH 20']]", ["CS 101", "CS 102", "MATH 20"]),
        ('{"and": ["CS 101", {"or": ["MATH 20"]}]}', ["CS 101", "MATH 20"]),
        ("CS101 CS102", ["CS 101", "CS 102"]),
        ("CS 101+MATH 20", ["CS 101", "MATH 20"]),
        ("Mathematics 20 or 21", ["MATH 20", "MATH 21"]),
        ("Geology 7 or 102", []),
        ("CS 101 or H101", ["CS 101", "CS H101"]),
        ("CS 0101 or MATH 020", ["CS 101", "MATH 20"]),
        ("CS 101 (not CS 102) and any MATH course except MATH 20 or 21; OR 21", ["CS 101", "OR 21"]),
    ],
)
def test_prose_yields_listed_items_and_codes(tmp_path, cell, named):
    rows = [
        [
            code,
            f"Title {'ABCDEFGHI'[at]}",
            "CS 101" * (at > 0),
        ]
        for at, code in enumerate(CODES)
    ]
    text = delimited([["Code", "Title", "Prerequisites"], *rows, ["CS 400", "Project", cell]])
    found = links(write(tmp_path, "graph.csv", text))
    assert (
        sorted(head for head, relation, tail in found if (relation, tail) == ("prerequisite_of", "CS 400"))
        == named
    )


CATALOGUES = {
    "titles in prose": (
        "No,Title,Prerequisites\n601,French I,N/A\n"
        "602,French II,Successful completion of one year of French I.\n"
        "N/A,AP French II,French II and teacher approval\n604,Latin,Must have passed AP French III\n",
        "601>602, 602>AP French II",
    ),
    "a second code": (
        "id,code,title,parent_id,prereqs\n1,CS 1,Intro,,\n"
        "2,CS 2,Data,1,CS 1\n3,CS 3,Algo,1,CS 2\n4,CS 4,Nets,1,\n",
        "2>1, 3>1, 4>1, 1>2, 2>3",
    ),
    "ids that restart": (
        "course,no,name,prerequisites\nMaths,1,Sets,\nMaths,2,Maps,1\nMaths,3,Limits,1;2\n"
        "Biology,1,Cells,\nBiology,2,Genes,1\n",
        "Maths 1>Maths 2, Maths 1>Maths 3, Maths 2>Maths 3, Biology 1>Biology 2",
    ),
    "two columns at both ends": (
        "dept,number,pr_dept,prereq_number\nCS,102,CS,101\nCS,201,CS,102\nCS,201,MA,102\nMA,102,MA,101\n",
        "CS 101>CS 102, CS 102>CS 201, MA 102>CS 201, MA 101>MA 102",
    ),
    "code and title in one cell": (
        "Course,Prerequisites\nCS 101 - Programming,\n"
        "CS 102 - Data,CS 101\nCS 201 - Theory,CS 102 or consent\n",
        "CS 101 - Programming>CS 102 - Data, CS 102 - Data>CS 201 - Theory",
    ),
    "within descriptions": (
        "code,title,description\nCS 101,Intro,Basics. Leads to CS 102.\n"
        "CS 102,Data,Lists as in CS 201. Prerequisite: CS 101. Replaces CS 100.\n"
        "CS 201,Theory,Proofs. Prerequisites: CS 102 or consent.\n",
        "CS 101>CS 102, CS 102>CS 201",
    ),
    "unknown words": (
        "Modul,Bezeichnung,LP,Voraussetzungen\nINF-01,Mengen,5,keine\nINF-02,Logik,1,INF-01 empfohlen\n"
        "INF-03,Beweise,2,INF-01 und INF-02\n",
        "INF-02>INF-01, INF-03>INF-01, INF-03>INF-02",
    ),
    "credits are no links": (
        "id,name,credits,prerequisites\n1,A,3,\n2,B,3,1\n3,C,2,2\n4,D,1,0\n",
        "1>2, 2>3",
    ),
    "no header": (
        "CS101,Intro\nCS201,Data,CS101\nMA201,Sets\nCS300,Algorithms,CS201,MA201\n",
        "CS201>CS101, CS300>CS201, CS300>MA201",
    ),
    "no header, and one prerequisite at most": (
        "CS101,Intro\nCS102,Data,CS101\nCS103,Algorithms,CS102\nCS104,Nets,CS102\n",
        "CS102>CS101, CS103>CS102, CS104>CS102",
    ),
    "codes in two styles keep their own": (
        "course,prerequisite\nBUS3 160,ECON 1A\nBUS3 189,BUS3 160\nBUS5 181,BUS3 20\nENGL 2,ENGL 1B\n",
        "ECON 1A>BUS3 160, BUS3 160>BUS3 189, BUS3 20>BUS5 181, ENGL 1B>ENGL 2",
    ),
    "codes that end in a full stop": (
        "code,prerequisites\nAC ENG 1.,\nAC ENG 2.,AC ENG 1\nAC ENG 3.,AC ENG 2\nAC ENG 4.,Audition\n",
        "AC ENG 1.>AC ENG 2., AC ENG 2.>AC ENG 3.",
    ),
    "prerequisite and dependent": ("prerequisite,dependent\nC1,C2\nC1,C3\nC2,C4\n", "C1>C2, C1>C3, C2>C4"),
    "sections repeat a course": (
        "crn,course,title,prereq\n901,CS 1,Intro,\n902,CS 1,Intro,\n903,CS 2,Data,CS 1\n904,CS 2,Data,CS 1\n",
        "CS 1>CS 2",
    ),
    "Chinese prose": (
        "课程代码,课程名称,先修课程\nB01,高等数学,无\nB02,概率论与数理统计,《高等数学》等\n"
        "B03,机器学习,已学过高等数学、概率论与数理统计等课程\nB04,物理,具备高等数学的基础，《大学化学》\n",
        "B02>B01, B03>B01, B03>B02, B04>B01",
    ),
    "prerequisite and course": (
        "prerequisite,course\nSets,Maps\nSets,Force (physics)\nMaps,Limits\n",
        "Sets>Maps, Sets>Force (physics), Maps>Limits",
    ),
    "names beside the codes of a pair": (
        "course_code,course_name,prereq_code,prereq_name\n"
        "CS2,Data,CS1,Intro\nCS3,Algo,CS2,Data\nCS3,Algo,MA1,Sets\n",
        "CS1>CS2, CS2>CS3, MA1>CS3",
    ),
    "a flag on a pair": ("concept,prerequisite,label\nB,A,1\nB,C,0\nC,B,1\nC,A,0\n", "A>B, B>C"),
    "a flag called prerequisite": (
        "concept_a,concept_b,is_prerequisite\nA,B,true\nB,A,false\nB,C,true\n",
        "A>B, B>C",
    ),
    "parent and child": ("parent,child\nMaths,Sets\nMaths,Maps\n", "Sets>Maths, Maps>Maths"),
    "parents and children of items": ("id,name,parent,child\na,A,,b\nb,B,a,\n", "a>b, b>a"),
    "two bare columns of numbers": ("1,2\n2,3\n1,3\n", "1>2, 2>3, 1>3"),
    "ends with any noun": ("source_idea_id,target_idea_id,strength\na,b,1\nb,c,3\n", "a>b, b>c"),
    "an outline that repeats nothing": (
        "Unit,Topic\nNumber,Sums\n,Ratios\nShape,Angles\n",
        "Sums>Number, Ratios>Number, Angles>Shape",
    ),
    "namesakes in an outline": (
        "Level 1,Level 2\nSets,Summary\nSets,Unions\nMaps,Summary\nMaps,Inverses\nLimits,Series\n",
        "Sets / Summary>Sets, Unions>Sets, Maps / Summary>Maps, Inverses>Maps, Series>Limits",
    ),
    "a template with unnumbered tiers": (
        "节点类型*,节点名称,节点名称,节点名称,前置节点,后置节点\n"
        "分类,函数,,,,\n知识点,,集合,,,映射\n知识点,,,子集,,\n知识点,,映射,,子集,\n",
        "集合>函数, 子集>集合, 映射>函数, 集合>映射, 子集>映射",
    ),
    "an outline whose links give ids": (
        "知识点ID,一级模块,二级知识点,前置知识点ID\nK1,函数,集合,\nK2,函数,映射,K1\nK3,极限,数列,K2\n",
        "K1>函数, K2>函数, K3>极限, K1>K2, K2>K3",
    ),
    "standards below their domains": (
        "ID,Topic,Domain\nN.1,Number,Reals\nN.2,Number,Reals\nN.3,Number,Vectors\nG.1,Shape,Circles\n",
        "Reals>Number, Vectors>Number, Circles>Shape, N.1>Reals, N.2>Reals, N.3>Vectors, G.1>Circles",
    ),
    "titles below their chapters": (
        "Unit,Chapter,Title\nNumber,Sums,Tens\nNumber,Sums,Ones\nNumber,Ratios,Maps\nShape,Angles,Acute\n",
        "Sums>Number, Ratios>Number, Angles>Shape, Tens>Sums, Ones>Sums, Maps>Ratios, Acute>Angles",
    ),
    "years are no numbers of rows": (
        ",Code,Title,Prerequisites,Offered\n2021,CS 1,Intro,,Fall 2022\n2022,CS 2,Data,CS 1,Fall 2023\n"
        "2023,CS 3,Algo,CS 2,Spring 2021\n2024,CS 4,Nets,,Spring 2022\n",
        "CS 1>CS 2, CS 2>CS 3",
    ),
    "titles and descriptions with no header": (
        "CS 1. Intro,Basics.\nCS 2. Data,Lists. Prerequisites: CS 1.\n"
        "CS 3. Nets,Wires. Prerequisites: CS 2.\n"
        "CS 8. Study,Reading.\nCS 9. Study,Reading.\nCS 10. Art,Paint.\n",
        "CS 1. Intro>CS 2. Data, CS 2. Data>CS 3. Nets",
    ),
    "a subject far from its number": (
        "Subject,Title,Units,Hours,Prerequisites,No\nCS,Intro,3,4,,10\nCS,Data,3,4,CS 10,20\n"
        "MA,Sets,3,4,,10\nMA,Maps,3,4,MA 10 or CS 20,20\n",
        "CS 10>CS 20, MA 10>MA 20, CS 20>MA 20",
    ),
    "a code with its laboratory": (
        "Course,Prerequisites\nCS101+L: Intro,\nCS102：Data,CS101\nCS201: Theory,CS102\n",
        "CS101+L: Intro>CS102：Data, CS102：Data>CS201: Theory",
    ),
    "a title without its remark": (
        "No,Title,Prerequisites\n71,Band I (Prelude),\n72,Band II,Completion of Band I\n73,Jazz,Band II\n",
        "71>72, 72>73",
    ),
    "chapter, section and point": (
        "章,节,知识点,先修知识点\n函数,集合,子集,\n"
        "函数,集合,并集,子集\n函数,映射,单射,\n极限,数列,单调,单射\n",
        "集合>函数, 映射>函数, 数列>极限, 子集>集合, 并集>集合, 单射>映射, 单调>数列, 子集>并集, 单射>单调",
    ),
}


@pytest.mark.parametrize("kind", CATALOGUES)
def test_each_kind_needs_no_options(tmp_path, kind):
    text, expected = CATALOGUES[kind]
    found, wanted = pairs(tmp_path, text), set(expected.split(", "))
    assert found == wanted


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "Title,Credits,Prerequisites\n"
            + "".join(f"Course {c},3,XY {at}01\n" for at, c in enumerate("ABCDEFGHIJ")),
            "lead nowhere",
        ),
        ("id,name,prerequisites\n1,A,\n2,B,1\n1,C,\n2,D,1\n", "same id"),
        ("".join(f"T{at},T{at + 1},page {at}\n" for at in range(12)), "cannot tell"),
        ("".join(f"CS{at}0,3,{name}\n" for at, name in enumerate("ABCDEFGHIJ")), "cannot tell"),
        ("Titel,Pflicht,Wahl\nMengen,X,\nLogik,,X\nBeweise,X,\nSpiele,,X\n", "cannot tell"),
        (
            "Teacher,Group,Book,Writer\n"
            + "".join(f"T{at // 4},C{at // 2},B{at},W{at}\n" for at in range(12)),
            "cannot tell",
        ),
        ("source,target,mandatory\na,b,yes\nb,c,no\n", "cannot tell"),
        ("Nr,Titel,Braucht\n1,Mengen,\n2,Logik,1\n3,Beweise,2\n", "whether its numbers are ids"),
    ],
)
def test_a_reading_that_does_not_hold_up_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_graph(write(tmp_path, "graph.csv", text))


def test_yes_and_no_are_no_part_of_an_id(tmp_path):
    rows = [
        [
            f"S.{at}",
            f"Area {at % 2}",
            f"Domain {at % 4}",
            "Yes" if at % 3 else "No",
            "No" if at % 5 else "Yes",
        ]
        for at in range(24)
    ]
    header = ["ID", "Topic", "Domain", "Core", "Modelling", "Related pages"]
    text = delimited([header, *([*row, f"https://example.org/page-{row[0][2:]}0"] for row in rows)])
    with pytest.raises(InputError, match="lead nowhere"):
        read_graph(write(tmp_path, "graph.csv", text))


def test_a_wide_table_whose_figures_look_like_ids_only_names_the_ends_of_pairs(tmp_path):
    write(
        tmp_path, "courses.csv", "Nr,Titel,Pflicht,Wahl\n1,Mengen,2,\n2,Logik,,3\n3,Beweise,1,\n4,Spiele,,2\n"
    )
    write(tmp_path, "links.csv", "from,to\n1,2\n2,3\n3,4\n")
    graph = read_graph(tmp_path)
    assert (len(graph.triples), graph.label("2")) == (3, "Logik")


@pytest.mark.parametrize(
    ("header", "cell"), [("code,lecture,prereq", "MON_{at}_10"), ("program_code,program,prereq", "Nursing")]
)
def test_a_column_beside_the_id_need_not_be_its_name(tmp_path, header, cell):
    rows = "".join(f"CS {at + 1},{cell.format(at=at)},CS {at}\n" for at in range(1, 9))
    assert not read_graph(write(tmp_path, "graph.csv", f"{header}\n{rows}")).labels


def test_what_is_left_over_is_counted(tmp_path):
    text = "code,title,prerequisites\nCS 1,A,Placement test\nCS 2,B,CS 1 or consent\nCS 3,C,CS 2\n"
    [note] = read_graph(write(tmp_path, "graph.csv", text)).notes
    assert "left over in 2 (rows 2, 3)" in note


def test_a_column_says_which_requisite_a_row_gives(tmp_path):
    text = "course,requisite,kind\nCS 2,CS 1,Prerequisite\nCS 2,CS 3,Corequisite\nCS 3,CS 1,Antirequisite\n"
    expected = {("CS 1", "prerequisite_of", "CS 2"), ("CS 3", "corequisite_of", "CS 2")}
    assert links(write(tmp_path, "graph.csv", text)) == expected


def test_the_relation_of_pairs_can_be_named(tmp_path):
    path = write(tmp_path, "graph.tsv", "a\tb\nb\tc\n")
    fedkg("convert", path, "--out", tmp_path / "out.tsv", "--relation-name", "before")
    assert links(tmp_path / "out.tsv") == {("a", "before", "b"), ("b", "before", "c")}


def test_a_mapping_can_name_two_id_columns_a_flag_or_an_outline(tmp_path):
    assert pairs(tmp_path, "s,n,p\nCS,1,\nCS,2,CS 1\n", head="s+n", links=["p"]) == {"CS 2>CS 1"}
    assert pairs(tmp_path, "from,to,ok\na,b,1\nb,c,0\n", only="ok") == {"a>b"}
    assert pairs(tmp_path, "x,y\nA,B\n", outline=["x", "y"]) == {"B>A"}


def test_sheets_that_each_number_their_items_stay_apart(tmp_path):
    header = ["id", "name", "prerequisites"]
    path = write_workbook(
        tmp_path, Maths=[header, [1, "Sets"], [2, "Maps", 1]], Art=[header, [1, "Line"], [2, "Form", 1]]
    )
    assert {link[::2] for link in links(path)} == {("Maths 1", "Maths 2"), ("Art 1", "Art 2")}


def test_a_table_of_courses_names_the_ends_of_a_table_of_pairs(tmp_path):
    write(
        tmp_path,
        "courses.csv",
        "id,subject,number,title,year\n7,CS,101,Intro,1\n8,CS,102,Data,2\n9,MA,101,Sets,1\n",
    )
    write(tmp_path, "prerequisites.csv", "course,prerequisite\nCS102,CS101\nCS102,MA101\n")
    write(tmp_path, "rooms.csv", "building,seats\nNorth,30\nSouth,40\n")
    graph = read_graph(tmp_path)
    assert (graph.labels, graph.unlinked) == ({"CS101": "Intro", "CS102": "Data", "MA101": "Sets"}, ())
    assert graph.items["CS102"] == Item(level=2)
    assert "rooms.csv: not read" in graph.notes[0]


@quick
@given(st.lists(st.sampled_from(CODES), min_size=1, max_size=4, unique=True), st.data())
def test_codes_are_found_among_any_joining_words(listed, data):
    joints = st.sampled_from(
        [" and ", " or ", ", ", "; ", ", or ", " (or equivalent), ", " with a C or better and "]
    )
    cell = "".join(code + data.draw(joints) for code in listed) + "consent."
    found = Catalogue({code: code for code in CODES}).mentions(cell)
    assert [mention.text for mention in found if mention.kind.name.endswith("ID")] == listed


@quick
@given(
    st.lists(
        st.sampled_from(
            ["id", "name", "prerequisites", "parent", "一级", "二级", "level", "x", "", "to", "from"]
        ),
        max_size=5,
    ),
    st.lists(
        st.lists(
            st.sampled_from(["", "", "1", "2", "0", "CS 1", "CS 2", "a", "b", "a;b", "None", "[]"]),
            max_size=5,
        ),
        max_size=10,
    ),
)
def test_any_table_is_read_or_refused(tmp_path_factory, header, rows):
    path = write(tmp_path_factory.mktemp("noise"), "graph.csv", delimited([header, *rows]))
    try:
        assert all(all(triple) for triple in read_graph(path).triples)
    except InputError as error:
        assert str(path) in str(error)
