#error "zipstride included the detail/ folder of the project that embeds it"
