//! Settings of the allocator, for a process that is the command's own.

/// From now on, memory comes from the system in small pages.
///
/// Huge ones gain a streaming job nothing that shows, and a virtual machine's host may have to supply
/// each afresh. One live byte also holds such a page whole.
pub(super) fn use_small_pages() {
    mimalloc::option_set_enabled(mimalloc::sys::mi_option_allow_thp, false);
    // The allocator has asked for huge pages already.
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: this call takes only numbers, and touches no memory of ours.
    unsafe {
        let [on, unused]: [libc::c_ulong; 2] = [1, 0];
        libc::prctl(libc::PR_SET_THP_DISABLE, on, unused, unused, unused);
    }
}

/// From now on, memory that is freed goes back to the system. The default suits a short job, and
/// would have a follower swing between 100 and 300 MB.
pub(super) fn return_at_once() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}
