"""Names of groups of people, which are no rude words."""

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
