// The lead's pages work without this. It adds progress, copying and a question before bulk sends.

const POLL_MS = 1000;

let isEditing = false;
document.addEventListener("input", () => (isEditing = true));

async function followJobs(status) {
  try {
    const { jobs } = await (await fetch(status.dataset.address)).json();
    if (!jobs) {
      // A page that answers a form, or that is being filled in, would lose what it shows.
      if (isEditing || !("reloads" in status.dataset)) status.parentElement.hidden = true;
      else location.replace(location.pathname + location.search);
      return;
    }
    if (status.textContent !== jobs) status.textContent = jobs;
  } catch {
    // The server may be restarting. The next look will tell.
  }
  setTimeout(followJobs, POLL_MS, status);
}

function upload(form) {
  const bar = Object.assign(document.createElement("progress"), { ariaLabel: "Upload" });
  const request = new XMLHttpRequest();
  const giveUp = () => {
    bar.remove();
    form.inert = false;
  };
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { max: total, value: loaded });
  request.onload = () => {
    if (request.responseURL !== form.action) return location.assign(request.responseURL);
    // It was refused. Sending it the plain way shows the page that says why.
    giveUp();
    form.submit();
  };
  request.onerror = () => {
    giveUp();
    alert("The upload was interrupted, and nothing was stored. Try again.");
  };
  request.open("POST", form.action);
  request.send(new FormData(form));
  form.after(bar);
  form.inert = true;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
  else if (form.querySelector("[type=file]")?.files.length) {
    event.preventDefault();
    upload(form);
  }
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const box = target.previousElementSibling;
  box.select();
  // Only a secure page has a clipboard. On any other, the text is at least selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(box.value);
  target.textContent = "Copied";
});

const status = document.getElementById("jobs");
if (status) setTimeout(followJobs, POLL_MS / 2, status);

// On a phone the tabs scroll sideways.
const tab = document.querySelector(".tabs [aria-current]");
if (tab) tab.parentElement.scrollLeft = tab.offsetLeft - innerWidth / 3;
