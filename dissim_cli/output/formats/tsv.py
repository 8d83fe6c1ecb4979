"""As CSV, with tabs. The square layout is scikit-bio's `lsmat`."""

from dissim_cli.output.cells import first_matching
from dissim_cli.output.formats import csv


class Writer(csv.Writer):
    delimiter = "\t"

    def begin(self) -> None:
        super().begin()
        if self.output.storage.layout != "square":
            return
        ids, notes = self.output.row_ids, self.output.notes
        if found := first_matching(ids, "(?s)#.*"):
            notes.add(f"scikit-bio will take the ID {found} for a comment, as it starts with #")
        if found := first_matching(ids, '(?s).*["\t\r\n].*'):
            notes.add(f"scikit-bio will misread the ID {found}, which has to stand in quotes")

    def remark_on_undefined(self) -> str | None:
        return "scikit-bio rejects NaN" if self.output.storage.layout == "square" else None
