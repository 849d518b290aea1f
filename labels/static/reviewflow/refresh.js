// Shows the result of background work once it has ended, unless the user is filling in a form.

const shown = document.getElementById("jobs").textContent;
let editing = false;
document.addEventListener("input", () => (editing = true));

async function check() {
  try {
    const response = await fetch(location.href);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!editing && page.getElementById("jobs")?.textContent !== shown) location.replace(location.href);
  } catch {
    // The server may be restarting. The next check will tell.
  }
  if (!editing) setTimeout(check, 2000);
}

setTimeout(check, 1000);
