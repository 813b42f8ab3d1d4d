//! A service with other habits than the example's: synchronous, generic, borrowing, and without `schemars`.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};

type Result<T, E = Refusal> = std::result::Result<T, E>;

/// Not a `std::error::Error`, so `?` alone cannot convert it.
#[derive(Debug)]
pub struct Refusal;

/// A book's number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BookId(u32);

/// A book.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Book {
    #[serde(rename = "name")]
    title: String,
    page_count: Option<u16>,
    #[serde(default)]
    tags: BTreeSet<String>,
    format: Format,
    #[serde(flatten)]
    place: Place,
    #[serde(skip)]
    loans: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Place {
    shelf: (u8, char),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Format {
    HardCover,
    AudioBook { minutes: u32 },
}

/// One page of a list. It is only ever written.
#[derive(Serialize)]
pub struct Page<T> {
    items: Vec<T>,
    total: usize,
}

/// What to look for. It is only ever read.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    /// Every book.
    Everything,
    /// Books whose title has this text.
    TitleHas(String),
}

/// Something with a motto.
pub trait Motto {
    /// Tells the motto.
    fn motto(&self) -> &str;
}

/// Books on shelves.
#[derive(Default)]
pub struct Library {
    books: Mutex<Vec<Book>>,
}

impl Motto for Library {
    fn motto(&self) -> &str {
        "Read on."
    }
}

impl Library {
    /// Shelves a book.
    pub fn add(&self, book: &Book) -> Result<BookId> {
        let mut books = self.books();
        books.push(book.clone());
        u32::try_from(books.len()).map(BookId).map_err(|_| Refusal)
    }

    /// Fetches a book.
    pub fn get(&self, id: BookId) -> Option<Book> {
        self.books().get(id.0.checked_sub(1)? as usize).cloned()
    }

    /// Lends a book, unless it is out.
    pub fn lend<S: AsRef<str>>(&self, title: S) -> Result<()> {
        let mut books = self.books();
        let book = books
            .iter_mut()
            .find(|book| book.title == title.as_ref() && book.loans == 0);
        book.map(|book| book.loans += 1).ok_or(Refusal)
    }

    /// Finds books.
    pub fn find(&self, query: Query, r#type: Option<&str>) -> Page<Book> {
        let mut items = self.books().clone();
        let total = items.len();
        items.retain(|book| r#type.is_none_or(|tag| book.tags.contains(tag)));
        if let Query::TitleHas(text) = query {
            items.retain(|book| book.title.contains(&text));
        }
        Page { items, total }
    }

    /// Counts the books with each of some tags.
    pub fn count(&self, tags: &[&str]) -> HashMap<String, usize> {
        let count = |tag: &str| {
            self.books()
                .iter()
                .filter(|book| book.tags.contains(tag))
                .count()
        };
        tags.iter()
            .map(|tag| ((*tag).to_owned(), count(tag)))
            .collect()
    }

    /// Lists the rooms.
    pub fn rooms(&self) -> impl Iterator<Item = &str> {
        ["hall", "attic"].into_iter()
    }

    /// Reads the number in a file's name, and adds the length of a word.
    pub fn number(
        &self,
        input: &Path,
        library: impl Into<String>,
    ) -> Result<usize, Box<dyn std::error::Error>> {
        let stem = input
            .file_stem()
            .and_then(|stem| stem.to_str())
            .ok_or("no name")?;
        Ok(stem.parse::<usize>()?.saturating_add(library.into().len()))
    }

    fn books(&self) -> MutexGuard<'_, Vec<Book>> {
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
