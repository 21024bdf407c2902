// The element that holds one whole comment, on sites whose markup says little. Subdomains count too.

const TWEETS = '[data-testid="tweetText"]';
const SELECTORS = {
  "reddit.com": '[slot="comment"], [slot="text-body"], [slot="title"], .usertext-body',
  "youtube.com": "#content-text, yt-live-chat-text-message-renderer #message",
  "x.com": TWEETS,
  "twitter.com": TWEETS,
  "facebook.com": '[data-ad-preview="message"], [role="article"] span[lang][dir="auto"]',
  "discord.com": '[id^="message-content-"]',
};

const [, SITE_SELECTOR = ":not(*)"] =
  Object.entries(SELECTORS).find(([site]) => `.${location.hostname}`.endsWith(`.${site}`)) ?? [];
