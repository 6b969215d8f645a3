//! The files of `static/`, compiled in.

use std::sync::LazyLock;

use actix_web::{HttpResponse, web};
use sha2::{Digest, Sha256};

const FILES: [(&str, &str, &str); 4] = [
    ("steel.css", "text/css; charset=utf-8", include_str!("../../static/steel.css")),
    ("steel.js", "text/javascript; charset=utf-8", include_str!("../../static/steel.js")),
    ("htmx.js", "text/javascript; charset=utf-8", include_str!("../../static/vendor/htmx.min.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../static/icon.svg")),
];

/// Part of every asset's URL, so that browsers can keep them for good.
pub static VERSION: LazyLock<String> = LazyLock::new(|| {
    const_hex::encode(&FILES.iter().fold(Sha256::new(), |hash, (.., text)| hash.chain_update(text)).finalize()[..5])
});

pub async fn serve(name: web::Path<String>) -> HttpResponse {
    match FILES.iter().find(|(known, ..)| *known == *name) {
        Some((_, media_type, text)) => HttpResponse::Ok()
            .content_type(*media_type)
            .insert_header(("Cache-Control", "public, max-age=31536000, immutable"))
            .body(*text),
        None => HttpResponse::NotFound().finish(),
    }
}
