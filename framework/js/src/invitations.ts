// An invitation link is a page's URL with `#code=ABCDEF`. A fragment reaches no server's log, and no Referer.

/** The link that invites others to the unlisted room with that code. By default it leads to this page. */
export function invitationLink(code: string, page: string | URL = location.href): string {
  const link = new URL(page);
  link.hash = new URLSearchParams({ code }).toString();
  return link.href;
}

/** The code in an invitation link, by default in this page's URL. Null if there is none. */
export function invitationCode(link: string | URL = location.href): string | null {
  return new URLSearchParams(new URL(link).hash.slice(1)).get("code") || null;
}
