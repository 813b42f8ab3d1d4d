//! Opens links in the user's browser, or with the program that `BROWSER` names.

/// Does not wait, and does not tell whether it worked: print the link too.
pub(crate) fn open(link: String) {
    // A browser that runs in the terminal holds its caller until it is closed.
    std::thread::spawn(move || webbrowser::open(&link));
}
