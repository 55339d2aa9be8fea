"""Correcting a description, and drafting descriptions again. Neither needs a run or a commit."""

from onetruth.server.site.visit import Done, Visit


def reword(visit: Visit) -> Done:
    viewer = visit.viewer
    viewer.require_duty("edit")
    asset = viewer.asset(visit.one("asset"))
    name = (
        f"{asset.name}.{viewer.column(f'{asset.name}.{own}')[1].name}" if (own := visit.one("column")) else asset.name
    )
    # A text that was left as it stood is not made this person's wording.
    fields = [field for field in ("description", "explanation") if field in visit.given]
    texts = {field: visit.one(field) for field in fields if visit.one(field) != visit.one(f"old_{field}")}
    if texts:
        description, explanation = texts.get("description"), texts.get("explanation")
        viewer.project.reword(name, description, explanation=explanation, by=viewer.name, artifacts=viewer.artifacts)
    message = "Saved. It shows in the API and to agents too." if texts else "Nothing was changed."
    return Done(visit.link("columns" if own else "assets", name), message)


def regenerate(visit: Visit) -> Done:
    viewer = visit.viewer
    viewer.require_duty("edit")
    name = viewer.asset(visit.one("asset")).name
    done = viewer.project.document(name, force=True, artifacts=viewer.artifacts)
    trouble = " The language model gave no usable answer." if done.warnings else ""
    return Done(visit.link("assets", name), f"Drafted again. What people wrote is kept.{trouble}")
