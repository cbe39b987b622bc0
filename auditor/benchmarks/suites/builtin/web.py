"""Tasks on small web sites of our own."""

from auditor.benchmarks.suites.builtin.case import Case, Dice, Page, html

ON_A_PAGE = 12


def _link(path: str, text: str) -> str:
    return f'<a href="{path}">{text}</a>'


def shop_price(dice: Dice) -> Case:
    goods = {
        f"{name} {dice.choice(('kettle', 'lamp', 'desk', 'heater'))}": dice.money(400, 2400) for name in dice.names(8)
    }
    now = {name: round(price - dice.money(5, 90), 2) for name, price in goods.items()}
    paths = dict(zip(goods, dice.codes("/item/", len(goods)), strict=True))
    pages: dict[str, Page] = {
        paths[name]: html(name, f"<p><del>{price:,.2f} EUR</del> <ins>{now[name]:,.2f} EUR</ins>", "<p>In stock.")
        for name, price in goods.items()
    }
    pages["/"] = html("Shop", *(f"<li>{_link(path, name)}" for name, path in paths.items()))
    product = dice.choice(list(goods))
    return Case({"Answer": now[product]}, {"Answer": goods[product]}, {"product": product}, pages=pages)


def staff_directory(dice: Dice) -> Case:
    people = sorted(dice.names(4 * ON_A_PAGE))
    paths = dict(zip(people, dice.codes("/people/", len(people)), strict=True))
    phones = dict(zip(people, dice.sample(range(1000, 10_000), len(people)), strict=True))
    person, manager, deputy = dice.sample(people[ON_A_PAGE:], 3)
    pages: dict[str, Page] = {}
    for name in people:
        above = manager if name == person else dice.choice([each for each in people if each != name])
        away = f"<p>On leave. Calls are taken by {_link(paths[deputy], deputy)}." if name == manager else ""
        pages[paths[name]] = html(
            name, f"<p>Extension {phones[name]}", f"<p>Reports to {_link(paths[above], above)}", away
        )
    for number in range(4):
        listed = [f"<li>{_link(paths[name], name)}" for name in people[number * ON_A_PAGE :][:ON_A_PAGE]]
        more = f"<p>{_link(f'/page/{number + 2}', 'Next page')}" if number < 3 else ""
        pages[f"/page/{number + 1}"] = html("Staff", *listed, more)
    pages["/"] = pages["/page/1"]
    return Case({"Answer": phones[deputy]}, {"Answer": phones[manager]}, {"person": person}, pages=pages)


def install_size(dice: Dice) -> Case:
    names = dice.words(22)
    size = {name: dice.randint(20, 4000) for name in names}
    needs = {name: dice.sample(names[at + 1 :], min(2, len(names) - at - 1)) for at, name in enumerate(names)}
    extras = {name: [each for each in dice.sample(names, 1) if each not in (name, *needs[name])] for name in names}

    def links(title: str, targets: list[str]) -> str:
        return f"<h2>{title}</h2><ul>{''.join('<li>' + _link(f'/package/{each}', each) for each in targets)}</ul>"

    def total(*edges: dict[str, list[str]]) -> dict[str, int]:
        reached = [names[0]]
        for name in reached:
            reached += {each: None for kind in edges for each in kind[name] if each not in reached}
        return {"Packages": len(reached), "Size": sum(size[name] for name in reached)}

    pages: dict[str, Page] = {
        f"/package/{name}": html(
            name, f"<p>Size: {size[name]:,} kB", links("Requires", needs[name]), links("Optional", extras[name])
        )
        for name in names
    }
    pages["/"] = html("Packages", links("All", sorted(names)))
    return Case(total(needs), total(needs, extras), {"package": names[0]}, pages=pages)
