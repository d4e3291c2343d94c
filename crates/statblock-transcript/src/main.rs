//! Prints the transcript.

fn main() {
    print!("{}", statblock_transcript::in_rust().text);
}
