from datetime import datetime

import pytest

from yingping.tabular.cells import read_film, read_time, read_votes


@pytest.mark.parametrize(
    "cell",
    [
        *("2019-02-03 14:05:00", "2019/2/3 14:05", "2019.02.03 14:05", "2019年2月3日 14时05分"),
        *(
            "2019/2/3 下午2:05",
            "2019-02-03T06:05:00Z",
            "2019-02-03 06:05:00 UTC",
            "2/3/2019 2:05 PM",
        ),
        *("3 Feb 2019 14:05", "February 3, 2019 14:05", "20190203140500", "1549173900"),
        *("1549173900000", "43499.586805556", "２０１９-０２-０３ １４:０５"),
    ],
)
def test_times_come_out_as_beijing_wall_time(cell):
    assert read_time(cell) == datetime(2019, 2, 3, 14, 5)


@pytest.mark.parametrize(
    "cell", ["昨天", "2019-02-30", "4", "3 Feb 14:05", "2019年2月3日看的，不错"]
)
def test_what_is_no_time(cell):
    assert read_time(cell) is None


def test_votes():
    cells = ["12", "73.0", "1,234", "12 有用", "1.2万", "1.234E+03", "", "-1", "9" * 30]
    assert list(map(read_votes, cells)) == [12, 73, 1234, 12, 12_000, 1234, None, None, None]


def test_films():
    cells = ["1292052.0", "https://movie.douban.com/subject/1292052/?from=x", " 2046 ", "nan"]
    assert list(map(read_film, cells)) == ["1292052", "1292052", "2046", None]
