// The account that this browser may come back to: its name and its token.

const KEY = "lobby account";

export function savedAccount() {
  try {
    return JSON.parse(localStorage.getItem(KEY));
  } catch {
    return null;
  }
}

function store(account) {
  try {
    if (account) localStorage.setItem(KEY, JSON.stringify(account));
    else localStorage.removeItem(KEY);
  } catch {
    // Where storage is blocked, the next visit asks for the password.
  }
}

export function saveAccount({ user, token }) {
  if (token) store({ name: user.name, token });
}

// Another tab may have saved another account since.
export function forgetToken(token) {
  if (savedAccount()?.token === token) store(null);
}
