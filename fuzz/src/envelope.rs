//! The header of the binary formats, which would stop nearly every mutation at its checksum.

const MAGIC: &[u8] = b"statblk";
const HEADER: usize = 28;
const LENGTH: std::ops::Range<usize> = 12..20;

/// Gives the data its true length, and it and all that is stored inside it true checksums.
pub fn reseal(data: &[u8]) -> Vec<u8> {
    let mut data = data.to_vec();
    if data.starts_with(MAGIC) && data.len() >= HEADER {
        let length = (data.len() - HEADER) as u64;
        data[LENGTH].copy_from_slice(&length.to_le_bytes());
    }
    let starts: Vec<_> =
        (0..data.len()).filter(|&at| data[at] == MAGIC[0] && data[at..].starts_with(MAGIC)).collect();
    for start in starts.into_iter().rev() {
        seal(&mut data[start..]);
    }
    data
}

fn seal(data: &mut [u8]) -> Option<()> {
    let length = usize::try_from(u64::from_le_bytes(data.get(LENGTH)?.try_into().ok()?)).ok()?;
    let covered = data[..LENGTH.end].iter().chain(data.get(HEADER..)?.get(..length)?);
    let sum = covered
        .fold(0xcbf2_9ce4_8422_2325_u64, |sum, &byte| (sum ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    data[LENGTH.end..HEADER].copy_from_slice(&sum.to_le_bytes());
    Some(())
}
