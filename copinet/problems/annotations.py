"""The xml beside each RAVEN problem, which lists its objects and rules."""

import json
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import torch

from cogmodels.errors import UserError
from copinet.problems.layouts import CONFIGURATIONS, Component
from copinet.problems.records import FIELDS, SLOT, Problems, blank_problems
from copinet.problems.rules import ATTRIBUTES, NONE, RULES, TYPE
from copinet.problems.settings import PANELS

MAX_BYTES = 2**24
_FIRST_LEVELS = (1, 0, 0, 0)  # type 0 stands for no object
_UNIFORM = 3  # of four levels of uniformity, only the last means uniform


def read_annotation(path: Path, answer: int) -> Problems:
    """One problem's symbols. The xml does not say which option is the answer."""
    way_out = "Copy it again from the data set."
    if not path.is_file():
        raise UserError(f"{path}: no such file, so the objects are unknown. {way_out}")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path}: over {MAX_BYTES >> 20} MiB, too large for a problem. {way_out}")
    try:
        return _parse(ElementTree.parse(path).getroot(), answer)
    except (ElementTree.ParseError, LookupError, TypeError, ValueError) as error:
        raise UserError(f"{path}: damaged or not a RAVEN xml ({error}). {way_out}") from error


def annotation(problem: Problems, origin: str) -> bytes:
    """The xml of a single problem, with `origin` as the root's attribute."""
    configuration = CONFIGURATIONS[int(problem.configurations)]
    root = Element("Data", origin=origin)
    panels, groups = SubElement(root, "Panels"), SubElement(root, "Rules")
    for panel in problem.objects[0].tolist():
        struct = SubElement(SubElement(panels, "Panel"), "Struct", name=configuration.arrangement)
        for index, component in enumerate(configuration.components):
            node = SubElement(struct, "Component", id=str(index), name=component.name)
            node.append(_layout(component, panel[index], bool(problem.uniform[0, index])))
    for index in range(len(configuration.components)):
        group, rules = SubElement(groups, "Rule_Group", id=str(index)), problem.rules[0, index]
        ruled = "/".join(ATTRIBUTES[each] for each in range(TYPE) if rules[each] != NONE)
        SubElement(group, "Rule", name=RULES[int(rules[:TYPE].max())], attr=ruled)
        for rule, attribute in zip(rules[TYPE:].tolist(), ATTRIBUTES[TYPE:], strict=True):
            SubElement(group, "Rule", name=RULES[rule], attr=attribute)
    return ElementTree.tostring(root)


def _layout(component: Component, objects: list[list[int]], uniform: bool) -> Element:
    present, boxes = [each for each in objects if each[SLOT] != NONE], _boxes(component)
    layout = Element("Layout", name=component.layout, Number=str(len(present) - 1))
    layout.attrib |= {"Position": str(boxes), "Uniformity": str(_UNIFORM * uniform)}
    for slot, *levels in present:
        entity = SubElement(layout, "Entity", bbox=str(boxes[slot]))
        for name, level, first in zip(FIELDS[1:], levels, _FIRST_LEVELS, strict=True):
            entity.set(name, str(level + first))
    return layout


def _parse(root: Element, answer: int) -> Problems:
    panels = [list(panel.iter("Layout")) for panel in root.iter("Panel")]
    if len(panels) != PANELS:
        raise ValueError(f"{len(panels)} panels")
    known = [[part.layout for part in each.components] for each in CONFIGURATIONS]
    number = known.index([layout.attrib["name"] for layout in panels[0]])
    components = CONFIGURATIONS[number].components
    problem = blank_problems(torch.tensor([number]))
    problem.answers[0] = answer
    objects = problem.objects[0].numpy()
    for place, layouts in enumerate(panels):
        for index, (component, layout) in enumerate(zip(components, layouts, strict=True)):
            found = [_parse_object(component, entity) for entity in layout.iter("Entity")]
            if not found or len({each[SLOT] for each in found}) < len(found):
                raise ValueError(f"panel {place} has no object, or two in one slot")
            objects[place, index, : len(found)] = found
    for index, (layout, group) in enumerate(zip(panels[0], root.iter("Rule_Group"), strict=True)):
        problem.uniform[0, index] = int(layout.attrib["Uniformity"]) == _UNIFORM
        for rule in group:
            for name in rule.attrib["attr"].split("/"):
                problem.rules[0, index, ATTRIBUTES.index(name)] = RULES.index(rule.attrib["name"])
    return problem


def _parse_object(component: Component, entity: Element) -> list[int]:
    found = [_boxes(component).index(json.loads(entity.attrib["bbox"]))]
    for name, allowed, first in zip(FIELDS[1:], component.levels, _FIRST_LEVELS, strict=True):
        found.append(int(entity.attrib[name]) - first)
        if not 0 <= found[-1] < allowed.stop:
            raise ValueError(f"{name} {entity.attrib[name]}")
    return found


def _boxes(component: Component) -> list[list[float]]:
    return [[*centre, component.side, component.side] for centre in component.centres]
