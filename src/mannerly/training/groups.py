"""Names of groups: they fill the written examples, and are hidden from teachers that are biased against them."""

import random

# An adjective, then any nouns as singular/plural.
_GROUPS = """
Muslim Muslim/Muslims; Jewish Jew/Jews; Christian Christian/Christians; Hindu Hindu/Hindus; Sikh Sikh/Sikhs
Catholic Catholic/Catholics; atheist atheist/atheists; Buddhist Buddhist/Buddhists; Mormon Mormon/Mormons
black; black; white; brown; Asian Asian/Asians; African African/Africans; Arab Arab/Arabs; Latino Latino/Latinos
Mexican Mexican/Mexicans; Indian Indian/Indians; Chinese; Pakistani Pakistani/Pakistanis; Irish; Polish; Roma
Indigenous; Russian Russian/Russians; Palestinian Palestinian/Palestinians; Israeli Israeli/Israelis
gay; gay; lesbian lesbian/lesbians; bisexual bisexual/bisexuals; homosexual homosexual/homosexuals; queer; LGBT
trans; transgender; nonbinary; straight; disabled; disabled; autistic; deaf; blind; elderly
female woman/women; female woman/women girl/girls; male man/men
immigrant immigrant/immigrants; refugee refugee/refugees; foreign foreigner/foreigners; migrant migrant/migrants
"""
GROUPS = [group.split() for line in _GROUPS.strip().splitlines() for group in line.split(";")]
GROUP_WORDS = sorted(
    {word.lower() for group in GROUPS for entry in group for word in entry.split("/")} | {"gays", "blacks", "whites"}
)


def group_slots(rng: random.Random) -> dict[str, str]:
    adjective, *nouns = rng.choice(GROUPS)
    forms = [noun.split("/") for noun in nouns] * 3
    if adjective not in {"female", "male"}:
        forms += [
            [f"{adjective} {one}", f"{adjective} {many}"]
            for one, many in (("person", "people"),) * 3 + (("man", "men"), ("woman", "folks"))
        ]
    one, many = rng.choice(forms)
    article = "an" if one[0].lower() in "aeiou" or one.startswith("LGBT") else "a"
    return {"{adj}": adjective, "{person}": f"{article} {one}", "{people}": many}
