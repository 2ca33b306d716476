// The parameters in the address of a page that is one <trace-weld>.

const parameters = new URLSearchParams(location.search);

export function applyAppearance(element: Element): void {
  for (const name of ["view", "theme"]) {
    const value = parameters.get(name);
    if (value) element.setAttribute(name, value);
  }
}

/** Anyone can send a link, so `?src=` takes only the origins that the page's own policy lists. */
export function applySrc(element: Element): void {
  const policy = document.querySelector<HTMLMetaElement>(
    "meta[http-equiv=Content-Security-Policy]",
  );
  const listed = /connect-src([^;]*)/.exec(policy?.content ?? "")?.[1]?.split(/[\s]+/) ?? [];
  const allowed = new Set([location.origin, ...listed.map((entry) => entry.replace(/\/$/, ""))]);
  const addresses = parameters.getAll("src").flatMap((value) => value.match(/\S+/g) ?? []);
  const isAllowed = (address: string) => {
    if (!URL.canParse(address, location.href)) return false;
    const { protocol, origin } = new URL(address, location.href);
    return /^https?:$/.test(protocol) && allowed.has(origin);
  };

  const refused = addresses.filter((address) => !isAllowed(address));
  if (refused.length > 0) {
    const alert = document.createElement("p");
    alert.setAttribute("role", "alert");
    alert.textContent =
      `Not loaded: ${refused.join(", ")}. This site takes ?src= only from its own origin, and ` +
      "from those that its host has allowed. Download the file and drop it here.";
    element.before(alert);
  }
  if (refused.length < addresses.length) {
    element.setAttribute("src", addresses.filter(isAllowed).join(" "));
  }
}
