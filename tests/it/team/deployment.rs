//! Runs the files in deploy/ on loopback: Redis, two replicas and nginx. Only addresses and paths are changed.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};

use super::issuer::Issuer;
use super::*;

/// nginx as one process, so that killing it leaves no workers, with every file in its own folder.
const NGINX_MAIN: &str = "
    daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http {
        access_log off; client_body_temp_path body; proxy_temp_path proxy;
        fastcgi_temp_path unused; uwsgi_temp_path unused; scgi_temp_path unused;
        include mcp.conf;
    }";

pub struct Deployment {
    pub issuer: Issuer,
    pub replicas: [Serving; 2],
    pub redis: Option<Server>,
    /// Through nginx, without TLS, which the harness's client lacks.
    pub url: String,
    pub public_url: String,
    /// Holds the files of Redis and nginx.
    pub machine: Setup,
    _nginx: Server,
}

impl Deployment {
    pub fn start(more_config: &str) -> Self {
        let (issuer, machine) = (Issuer::start(), Setup::empty());
        let redis = start_redis(&machine);
        // Held until nginx starts, so that the replicas are not given them.
        let ports = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [plain, tls] = ports.each_ref().map(|port| port.local_addr().unwrap());
        let public_url = format!("https://{tls}/mcp");

        machine.put("sealing.key", "0123456789abcdef".repeat(4));
        let config = deployed(
            &machine,
            "host.toml",
            &[
                ("redis://10.0.0.5:6379/0", "redis+unix://{dir}/redis.socket"),
                ("/etc/mcp-wasm-host", "{dir}"),
                ("https://login.example.com", &issuer.url),
                ("https://mcp.example.com/mcp", &public_url),
            ],
        ) + more_config;
        // Apart, as on two machines.
        let homes =
            [(); 2].map(|()| TestHost::with(["jobs"]).file("payroll.wasm", says("salaries", "")).config(&config));
        let replicas = homes.each_ref().map(serve);
        for replica in &replicas {
            eventually("the replica is ready", || get(replica, "/readyz", "").status() == 200);
        }
        drop(ports);
        let nginx = start_nginx(&machine, &replicas, plain, tls);
        let url = format!("http://{plain}/mcp");
        Self { issuer, replicas, redis: Some(redis), url, public_url, machine, _nginx: nginx }
    }

    /// A client of ada's. Each has a new token, so nginx sends it to either replica.
    pub fn client(&self, url: &str) -> Client {
        Client::over_http(url, Some(&self.token()), task_peer())
    }

    pub fn token(&self) -> String {
        self.issuer.mint("ES256", json!({ "aud": self.public_url }))
    }

    /// A client of each replica.
    pub fn direct_clients(&self) -> [Client; 2] {
        self.replicas.each_ref().map(|replica| self.client(&replica.url()))
    }
}

fn deployed(machine: &Setup, file: &str, changes: &[(&str, &str)]) -> String {
    let text = std::fs::read_to_string(repository("deploy").join(file)).unwrap();
    machine.expand(&changes.iter().fold(text, |text, (from, to)| {
        assert!(text.contains(from), "deploy/{file} no longer has {from}");
        text.replace(from, to)
    }))
}

pub fn start_redis(machine: &Setup) -> Server {
    let mut command = Command::new("redis-server");
    command.arg(repository("deploy/redis.conf")).args(["--port", "0", "--unixsocket", "redis.socket"]);
    let redis = Server::spawn(command.current_dir(machine.dir()).stdout(Stdio::null()));
    eventually("Redis answers", || {
        let ping = run(machine.program("redis-cli").arg("-s").arg(machine.dir().join("redis.socket")).arg("ping"));
        ping.stdout.contains("PONG")
    });
    redis
}

fn start_nginx(machine: &Setup, replicas: &[Serving; 2], plain: SocketAddr, tls: SocketAddr) -> Server {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    machine.put("certificate.pem", identity.cert.pem());
    machine.put("key.pem", identity.signing_key.serialize_pem());
    let [first, second] = replicas.each_ref().map(|replica| replica.url().replace("http://", "").replace("/mcp", ""));
    let changes = [
        ("10.0.0.11:8080", first.as_str()),
        ("10.0.0.12:8080", &second),
        ("listen 443 ssl;", &format!("listen {tls} ssl; listen {plain};")),
        ("/etc/ssl/mcp", "{dir}"),
    ];
    machine.put("mcp.conf", deployed(machine, "nginx.conf", &changes));
    machine.put("nginx.conf", NGINX_MAIN);
    let mut command = Command::new("nginx");
    command.arg("-p").arg(machine.dir()).args(["-c", "nginx.conf", "-e", "stderr"]);
    let nginx = Server::spawn(command.stderr(Stdio::piped()));
    eventually("nginx listens", || {
        assert!(!nginx.log().contains("[emerg]"));
        TcpStream::connect(plain).is_ok()
    });
    nginx
}
