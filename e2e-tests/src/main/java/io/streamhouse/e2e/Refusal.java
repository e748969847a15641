package io.streamhouse.e2e;

import com.fasterxml.jackson.databind.JsonNode;

/** The server answered with an error. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final String code;
    private final String hint;

    Refusal(int status, JsonNode error) {
        super(error.path("code").asText() + ": " + error.path("message").asText());
        this.status = status;
        this.code = error.path("code").asText();
        this.hint = error.path("hint").asText();
    }

    public int status() {
        return status;
    }

    public String code() {
        return code;
    }

    public String hint() {
        return hint;
    }
}
