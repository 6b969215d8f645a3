//! The types of a page's address. The addresses themselves are listed in `urls`.

use std::fmt::Display;
use std::marker::PhantomData;

use url::form_urlencoded;

use crate::domain::secret::Secret;

/// A path that the server routes. If it has a `{placeholder}`, `T` is the type of what goes there.
pub struct PagePath<T: ?Sized = ()> {
    pattern: &'static str,
    placeholder: PhantomData<T>,
}

impl<T: ?Sized> PagePath<T> {
    pub(super) const fn new(pattern: &'static str) -> Self {
        Self { pattern, placeholder: PhantomData }
    }

    /// As the router takes it: `/ajustes/webhooks/{id}`.
    pub const fn pattern(&self) -> &'static str {
        self.pattern
    }
}

impl<T: Display + ?Sized> PagePath<T> {
    /// Fills in the placeholder. Ids and the names of event types have no character that needs escaping.
    pub fn of(&self, value: &T) -> PageUrl {
        let (before, rest) = self.pattern.split_once('{').expect("a path with a type has a placeholder");
        let (_, after) = rest.split_once('}').expect("a placeholder is closed");
        PageUrl(format!("{before}{value}{after}"))
    }
}

/// A page's path and query, without the prefix that the installation may be served under.
///
/// It has no `Display`, so that a template cannot print it and forget the prefix or the workspace. `Ui::href` makes a
/// link of it for a page, and `Site::link` a full address for anywhere else.
#[derive(Clone)]
pub struct PageUrl(String);

/// A complete address: a [`PageUrl`], or a [`PagePath`] with no placeholder.
pub trait ToUrl {
    fn url(&self) -> PageUrl;
}

impl ToUrl for PagePath {
    fn url(&self) -> PageUrl {
        PageUrl(self.pattern.to_owned())
    }
}

impl ToUrl for PageUrl {
    fn url(&self) -> PageUrl {
        self.clone()
    }
}

/// Templates pass their values by reference.
impl<T: ToUrl> ToUrl for &T {
    fn url(&self) -> PageUrl {
        T::url(self)
    }
}

impl PageUrl {
    /// The address that a request came to.
    pub fn requested(path: &str, query: &str) -> Self {
        if query.is_empty() { Self(path.to_owned()) } else { Self(format!("{path}?{query}")) }
    }

    /// An address that a visitor supplied, unless a browser could take it for another site's.
    pub fn parse(text: &str) -> Option<Self> {
        let is_path = text.starts_with('/') && !text.starts_with("//");
        let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
        (is_path && is_plain).then(|| Self(text.to_owned()))
    }

    pub fn without_prefix(&self) -> &str {
        &self.0
    }

    /// Sets one parameter of the query. An empty value removes it.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let (path, old_query) = self.0.split_once('?').unwrap_or((&self.0, ""));
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (old_name, old_value) in form_urlencoded::parse(old_query.as_bytes()) {
            if old_name != name && !old_value.is_empty() {
                query.append_pair(&old_name, &old_value);
            }
        }
        if !value.is_empty() {
            query.append_pair(name, value);
        }
        Self(format!("{path}?{}", query.finish()))
    }

    /// Says where to go once the page has done its work.
    pub fn with_next(&self, next: impl ToUrl) -> Self {
        self.with("next", &next.url().0)
    }

    /// Adds the secret of a one-time link.
    pub fn with_token(&self, secret: &Secret) -> Self {
        self.with("token", secret.expose())
    }

    pub(super) fn join(&self, rest: &Self) -> Self {
        Self(format!("{}{}", self.0, rest.0))
    }

    /// Scrolls to an element. It goes after every parameter.
    pub(super) fn with_fragment(&self, id: impl Display) -> Self {
        Self(format!("{}#{id}", self.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_filled_in() {
        assert_eq!(PagePath::<str>::new("/a/{id}/b").of("x").without_prefix(), "/a/x/b");
    }

    #[test]
    fn a_parameter_is_encoded_replaced_or_removed() {
        let url = PageUrl::requested("/a", "q=1&cursor=2");
        assert_eq!(url.with("q", "b&c #d").without_prefix(), "/a?cursor=2&q=b%26c+%23d");
        assert_eq!(url.with("cursor", "").without_prefix(), "/a?q=1");
    }

    #[test]
    fn only_a_local_address_is_taken_from_a_visitor() {
        assert!(PageUrl::parse("/a?b=c").is_some());
        for text in ["", "a", "https://example.com", "//example.com", "/\\example.com", "/\t/example.com"] {
            assert!(PageUrl::parse(text).is_none(), "{text}");
        }
    }
}
